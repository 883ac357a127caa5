/* tandem info: prints the facts of facts.h, as they are or as text. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli/cli.h"
#include "tools/cli/commands.h"
#include "tools/cli/facts.h"

#define BYTES_PER_GIB (1024.0 * 1024 * 1024)

static const char usage[] =
        "Usage: tandem info [--json]\n"
        "\n"
        "Shows the agents that Tandem finds, what they can do, and the versions of the parts that it\n"
        "uses. Where there is no GPU it says why, and what to do.\n";

static const char *text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "none";
}

static long long number_at(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static bool flag_at(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

PRINTF_LIKE(2, 3) static void print_field(const char *label, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	printf("  %-18s", label);
	vprintf(format, arguments);
	putchar('\n');
	va_end(arguments);
}

static void print_agent(const json_t *agent)
{
	bool gpu = !strcmp(text_at(agent, "type"), "gpu");
	printf("\n%s agent: %s\n", gpu ? "GPU" : "CPU", text_at(agent, "name"));
	if (gpu) {
		print_field("product", "%s", text_at(agent, "product"));
		print_field("firmware", "%lld", number_at(agent, "firmware_version"));
	}
	print_field("ISA", "%s", text_at(agent, "isa"));
	print_field("compiler target", "%s", text_at(agent, "compiler_target"));
	print_field("compute units", "%lld", number_at(agent, "compute_units"));
	print_field("work-groups",
	            "up to %lld items and %lld KiB of local memory; %lld at once may wait for each other",
	            number_at(agent, "max_group_size"), number_at(agent, "local_memory_bytes") / 1024,
	            number_at(agent, "concurrent_groups"));
	print_field("memory", "%.1f GiB", (double)number_at(agent, "memory_bytes") / BYTES_PER_GIB);
	print_field("sharing", "%s, with 32- and 64-bit atomics",
	            flag_at(agent, "system_sharing") ? "any pointer of the process" : "fine-grained allocations");
	if (flag_at(agent, "sharing_on_request"))
		print_field("",
		            "any pointer, such as malloc's, only with HSA_XNACK=1, which can crash Linux on this chip");
	if (gpu)
		print_field("queues", "%lld run at once, for all programs together",
		            number_at(agent, "hardware_queues"));
	if (flag_at(agent, "save_area_too_small"))
		print_field("saving waves", "WARNING: this Linux insists on too small an area, so preempting a full "
		                            "GPU may hang it; use a newer one");
	print_field(
	        "endless kernels", "%s",
	        flag_at(agent, "can_stop_kernels")
	                ? "can be stopped"
	                : "WARNING: stopping one can reset the GPU, display included; give every spin loop a bound");
}

static void print_facts(const json_t *facts)
{
	printf("Tandem %s\n", text_at(facts, "version"));
	print_field("Linux", "%s", text_at(facts, "linux_version"));
	print_field("KFD", "%s",
	            json_is_null(json_object_get(facts, "kfd_version")) ? "not in use" : text_at(facts, "kfd_version"));
	print_field("libhsakmt", "%s", text_at(facts, "thunk_version"));
	const json_t *compiler = json_object_get(facts, "compiler");
	print_field("compiler", "%s, LLVM %lld%s", text_at(compiler, "clang"), number_at(compiler, "llvm_version"),
	            flag_at(compiler, "available") ? "" : ": MISSING, so only cached and precompiled kernels run");
	print_field("kernel cache", "%s", text_at(compiler, "cache"));

	const json_t *agents = json_object_get(facts, "agents");
	for (size_t i = 0; i < json_array_size(agents); i++)
		print_agent(json_array_get(agents, i));

	if (json_is_string(json_object_get(facts, "no_gpu_reason")))
		printf("\nNo GPU agent: %s.\n", text_at(facts, "no_gpu_reason"));
}

int command_info(int argc, char **argv)
{
	static const struct option options[] = {
		{ "json", no_argument, NULL, 'j' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	bool json = false;
	for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
		if (option == 'h') {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
		if (option != 'j')
			return EXIT_USAGE;
		json = true;
	}
	if (optind < argc)
		return cli_usage_error("unexpected argument '%s'", argv[optind]);

	json_t *facts = gather_facts();
	if (!facts)
		return EXIT_FAILURE;
	if (json)
		cli_print_json(facts);
	else
		print_facts(facts);
	json_decref(facts);
	return EXIT_SUCCESS;
}
