#include "samples/sample.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define EXIT_USAGE 2

int sample_failure_status = EXIT_FAILURE;

void sample_fail(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	fprintf(stderr, "%s: ", program_invocation_short_name);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
	exit(sample_failure_status);
}

void sample_fail_without_device(enum sample_device device)
{
	if (device == SAMPLE_DEVICE_GPU)
		sample_fail("there is no GPU device: 'tandem info' says why, and 'tandem sim' provides a virtual one");
	sample_fail("there is no device; run this under 'tandem run'");
}

void sample_announce_device(bool is_gpu, const char *name)
{
	fprintf(stderr, "%s: on the %s device (%s)\n", program_invocation_short_name, is_gpu ? "GPU" : "CPU", name);
}

static _Noreturn void leave_with_usage(FILE *out, const char *help)
{
	int length = out == stdout ? (int)strlen(help) : (int)strcspn(help, "\n");
	fprintf(out, "Usage: %s [--device cpu|gpu] %.*s\n", program_invocation_short_name, length, help);
	exit(out == stdout ? EXIT_SUCCESS : EXIT_USAGE);
}

struct sample_arguments sample_parse(int argc, char **argv, int min_operands, int max_operands, const char *help)
{
	static const struct option options[] = {
		{ "device", required_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	enum sample_device device = SAMPLE_DEVICE_ANY;
	for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
		if (option != 'd')
			leave_with_usage(option == 'h' ? stdout : stderr, help);
		if (!strcasecmp(optarg, "cpu")) {
			device = SAMPLE_DEVICE_CPU;
		} else if (!strcasecmp(optarg, "gpu")) {
			device = SAMPLE_DEVICE_GPU;
		} else {
			fprintf(stderr, "%s: --device is cpu or gpu, not '%s'\n", program_invocation_short_name,
			        optarg);
			leave_with_usage(stderr, help);
		}
	}
	int operand_count = argc - optind;
	if (operand_count < min_operands || operand_count > max_operands)
		leave_with_usage(stderr, help);
	return (struct sample_arguments){ device, argv + optind, operand_count };
}

struct sample_arguments sample_parse_text(int argc, char **argv, const char *help)
{
	if (argc == 1 || (argc == 2 && !strcmp(argv[1], "--help")))
		leave_with_usage(argc == 1 ? stderr : stdout, help);
	return (struct sample_arguments){ sample_parse(argc - 1, argv, 0, 0, help).device, argv + argc - 1, 1 };
}

void *sample_resize(void *memory, size_t bytes)
{
	void *resized = realloc(memory, bytes);
	if (!resized)
		sample_fail("cannot allocate %zu bytes", bytes);
	return resized;
}

pthread_t sample_start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;
	int error = pthread_create(&thread, NULL, run, argument);
	if (error)
		sample_fail("cannot start a thread: %s", strerror(error));
	return thread;
}

uint32_t sample_parse_count(const char *text, uint32_t limit)
{
	char *end;
	long long count = strtoll(text, &end, 10);
	if (*end || count < 1 || count > limit)
		sample_fail("'%s' is not a number from 1 to %u", text, limit);
	return (uint32_t)count;
}
