/* Builds a random program for one target and runs it, in a process of its own, which may crash or spin. */
#pragma once

#include "tests/support/random_kernel/random_kernel.h"

enum verdict {
	AGREES,
	DIFFERS,
	FAILS, /* the build, or a call of OpenCL */
	CRASHES_OR_SPINS,
};

/* `target` is "host", an x86-64 level or "device", and after a comma perhaps a build option. The device is the OpenCL
 * one that TEST_DEVICE names. Code for a level that this processor lacks is only built. Unless `is_quiet`, what goes
 * wrong is described on standard error. */
enum verdict try_program(const struct random_program *program, const char *target, bool is_quiet);
