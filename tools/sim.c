/* tandem sim: runs a program above a virtual APU, and fails if it breaks one of the hardware's rules. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sim/launch/launch.h"
#include "sim/profile.h"
#include "tools/cli/cli.h"
#include "tools/cli/commands.h"
#include "tools/cli/relay.h"

#define DEFAULT_CHIP "gfx90c"

static const char usage[] =
        "Usage: tandem sim [OPTION...] [--] COMMAND [ARGUMENT...]\n"
        "\n"
        "Runs COMMAND above a virtual APU, with whichever HSA runtime it uses. Its output and exit status pass\n"
        "through. If it breaks a rule of the hardware, or the virtual APU cannot start in it, a report says so,\n"
        "and a status of 0 becomes 86.\n"
        "\n"
        "Options:\n"
        "  --gpu CHIP           the APU to present (default " DEFAULT_CHIP ")\n"
        "  --driver NAME        the kernel driver to present (default linux-6.12, if the chip works there)\n"
        "  --xnack on|off       whether the driver offers XNACK (default on, if the chip has it)\n"
        "  --without FEATURE    leave out svm or cwsr\n"
        "  --with EXTRA         add a discrete-card beside the APU, or a large carve-out\n"
        "  --seed N             the seed of the wave scheduler and of injected faults (default 0)\n"
        "  --inject FAULT[=N]   make something fail\n"
        "  --allow RULE         report a broken rule, but do not fail for it\n"
        "  --fail-fast          end a process at its first broken rule\n"
        "  --log TOPIC          print the ioctls, the packets or, at exit, the counts on standard error\n"
        "  --list               list the chips, drivers, rules and faults\n"
        "--with, --without, --inject, --allow and --log may be repeated, or take a list with commas.\n"
        "\n"
        "Examples:\n"
        "  tandem sim -- rocminfo\n"
        "  tandem sim --gpu gfx1103 --seed 7 -- tandem run -- ./my_program\n";

struct request {
	struct settings settings;
	const struct chip *chip;
	const struct driver *driver;
	enum {
		XNACK_ON,
		XNACK_OFF,
		XNACK_DEFAULT,
	} xnack;
};

static void print_names(const char *title, const char *const *names)
{
	printf("\n%s:\n", title);
	for (; *names; names++)
		printf("  %s\n", *names);
}

static void print_list(void)
{
	puts("Chips (--gpu):");
	for (const struct chip *chip = chips; chip->name; chip++)
		printf("  %-9s%-27s%2u CUs, %s%s\n", chip->name, chip->product, chip->cus,
		       chip_generation(chip) >= 10 ? "wave32 and wave64" : "wave64", chip->has_xnack ? ", XNACK" : "");
	puts("\nDrivers (--driver):");
	for (const struct driver *driver = drivers; driver->name; driver++)
		printf("  %-17sKFD 1.%u; %s\n", driver->name, driver->kfd_minor, driver->description);
	print_names("Rules (--allow)", rule_names);
	print_names("Faults (--inject)", injection_names);
}

static bool parse_flags(const char *option, char *list, const char *const *names, bool *flags)
{
	for (char *name; (name = strsep(&list, ","));) {
		int choice = cli_parse_choice(option, name, names);
		if (choice < 0)
			return false;
		flags[choice] = true;
	}
	return true;
}

static bool parse_injections(char *list, uint64_t *injected)
{
	for (char *count; (count = strsep(&list, ","));) {
		const char *name = strsep(&count, "=");
		int kind = cli_parse_choice("--inject", name, injection_names);
		if (kind < 0)
			return false;
		injected[kind] = 1;
		if (count && !cli_parse_number(name, count, &injected[kind]))
			return false;
		if (count && (kind >= INJECT_COUNTED_KINDS || !injected[kind])) {
			cli_usage_error("%s %s", name,
			                kind >= INJECT_COUNTED_KINDS ? "takes no number" : "counts from 1");
			return false;
		}
	}
	return true;
}

static bool is_known(const void *found, const char *kind, const char *name)
{
	if (!found)
		cli_usage_error("unknown %s '%s'; 'tandem sim --list' shows them", kind, name);
	return found != NULL;
}

static bool parse_option(int option, struct request *request)
{
	static const char *const switch_names[] = { [XNACK_ON] = "on", [XNACK_OFF] = "off", NULL };
	struct settings *settings = &request->settings;
	switch (option) {
	case 'g':
		for (const struct chip *chip = chips; cli_is_completing() && chip->name; chip++)
			puts(chip->name);
		request->chip = chip_named(optarg);
		return is_known(request->chip, "chip", optarg);
	case 'd':
		for (const struct driver *driver = drivers; cli_is_completing() && driver->name; driver++)
			puts(driver->name);
		request->driver = driver_named(optarg);
		return is_known(request->driver, "driver", optarg);
	case 'x': {
		int choice = cli_parse_choice("--xnack", optarg, switch_names);
		request->xnack = choice == XNACK_ON ? XNACK_ON : XNACK_OFF;
		return choice >= 0;
	}
	case 'w':
		return parse_flags("--without", optarg, feature_names, settings->without);
	case 'W':
		return parse_flags("--with", optarg, extra_names, settings->with);
	case 's':
		return cli_parse_number("--seed", optarg, &settings->seed);
	case 'i':
		return parse_injections(optarg, settings->injected);
	case 'a':
		return parse_flags("--allow", optarg, rule_names, settings->allowed);
	case 'f':
		settings->fail_fast = true;
		return true;
	case 'l':
		return parse_flags("--log", optarg, log_topic_names, settings->logged);
	default:
		return false;
	}
}

static int settle_profile(struct request *request)
{
	struct settings *settings = &request->settings;
	const struct chip *chip = request->chip;
	const struct driver *driver = request->driver ? request->driver : usual_driver(chip);
	if (!driver_accepts(driver, chip))
		return cli_usage_error("the driver %s does not support %s", driver->name, chip->name);
	settings->chip = chip - chips;
	settings->driver = driver - drivers;
	/* The SVM code is what serves the GPU's page faults, and it leaves APUs on an IOMMU alone. */
	settings->without[FEATURE_SVM] |= driver->shared_node;
	bool has_card = settings->with[EXTRA_DISCRETE_CARD];
	if (driver->shared_node && (has_card || settings->with[EXTRA_CARVE_OUT]))
		return cli_usage_error("the driver %s does not go with --with", driver->name);
	if (!has_card && (settings->injected[INJECT_CARD_RESET] || settings->injected[INJECT_CARD_FORBIDDEN]))
		return cli_usage_error("a fault of the card needs --with discrete-card");
	/* The mode is the process's, so every GPU must have it. */
	bool can_xnack = chip->has_xnack && !settings->without[FEATURE_SVM] && !has_card;
	if (request->xnack == XNACK_ON && !can_xnack)
		return cli_usage_error("%s has no XNACK%s", chip->name,
		                       !chip->has_xnack ? ""
		                       : has_card       ? " beside the card"
		                                        : " without the SVM API");
	settings->xnack = can_xnack && request->xnack != XNACK_OFF;
	return EXIT_SUCCESS;
}

static int simulate(const struct settings *settings, char **command)
{
	char library[PATH_MAX];
	if (!cli_find_part(PREFIX_SIM, library))
		return EXIT_FAILURE;
	/* So that no signal ends this process before it has removed its folder. */
	sigset_t callers;
	relay_hold_signals(&callers);
	struct launch launch;
	int error = launch_prepare(&launch, settings, library);
	if (error)
		return cli_error("cannot set up %s: %s", launch.folder, strerror(-error));
	int status = relay_run(command, &callers);
	if (status < 0)
		cli_error("cannot start %s: %s", command[0], strerror(errno));
	bool broke_rule = launch_count_errors(&launch), lacked_gpu = launch_lacked_gpu(&launch);
	launch_clean_up(&launch);

	if (broke_rule)
		cli_error("the program broke a rule of the hardware; see the reports above");
	if (lacked_gpu)
		cli_error("the program had no GPU, since the virtual APU could not start; see the reason above");
	if (status < 0)
		return EXIT_FAILURE;
	if (WIFSIGNALED(status))
		return relay_die_by(WTERMSIG(status));
	return (broke_rule || lacked_gpu) && WEXITSTATUS(status) == EXIT_SUCCESS ? EXIT_RULE_BROKEN
	                                                                         : WEXITSTATUS(status);
}

int command_sim(int argc, char **argv)
{
	static const struct option options[] = {
		{ "gpu", required_argument, NULL, 'g' },
		{ "driver", required_argument, NULL, 'd' },
		{ "xnack", required_argument, NULL, 'x' },
		{ "without", required_argument, NULL, 'w' },
		{ "seed", required_argument, NULL, 's' },
		{ "inject", required_argument, NULL, 'i' },
		{ "allow", required_argument, NULL, 'a' },
		{ "fail-fast", no_argument, NULL, 'f' },
		{ "log", required_argument, NULL, 'l' },
		{ "list", no_argument, NULL, 'L' },
		{ "with", required_argument, NULL, 'W' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	struct request request = {
		.chip = chip_named(DEFAULT_CHIP),
		.xnack = XNACK_DEFAULT,
	};
	for (int option; (option = cli_next_option(argc, argv, "+h", options)) != -1;) {
		if (option == 'h') {
			fputs(usage, stdout);
			return EXIT_SUCCESS;
		}
		if (option == 'L') {
			print_list();
			return EXIT_SUCCESS;
		}
		if (!parse_option(option, &request))
			return EXIT_USAGE;
	}
	if (optind == argc)
		return cli_usage_error("no command to run");
	int status = settle_profile(&request);
	return status ? status : simulate(&request.settings, argv + optind);
}
