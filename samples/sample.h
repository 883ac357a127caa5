/* What every sample would otherwise repeat. A failure ends the program with a message. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "util/macros.h"

enum sample_device {
	SAMPLE_DEVICE_ANY, /* the GPU if there is one, else the CPU */
	SAMPLE_DEVICE_CPU,
	SAMPLE_DEVICE_GPU,
};

struct sample_arguments {
	enum sample_device device;
	char **operands;
	int operand_count;
};

/* Handles --device and --help. `help` is the operands' names, a blank line, and what the sample does. */
struct sample_arguments sample_parse(int argc, char **argv, int min_operands, int max_operands, const char *help);

/* The same for a sample whose last argument is its one operand, even if that starts with a dash. */
struct sample_arguments sample_parse_text(int argc, char **argv, const char *help);

/* An operand that counts something, from 1 to `limit`. */
uint32_t sample_parse_count(const char *text, uint32_t limit);

void *sample_resize(void *memory, size_t bytes);
pthread_t sample_start_thread(void *(*run)(void *), void *argument);

extern int sample_failure_status; /* 1 unless the sample changes it */

_Noreturn void sample_fail(const char *format, ...) PRINTF_LIKE(1, 2);
_Noreturn void sample_fail_without_device(enum sample_device device);
void sample_announce_device(bool is_gpu, const char *name);
