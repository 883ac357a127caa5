/* What every test needs: cmocka with the headers that must come before it, deadlines, and the choice of device. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "util/clock.h"
#include "util/macros.h"

/* How long a test waits for something that must happen. Generous, since the machine may be busy. */
#define TEST_TIMEOUT_NS (60 * NS_PER_S)
#define TEST_EXIT_SKIPPED 77

/* Whether TEST_DEVICE asks for the GPU. */
static inline bool test_on_gpu(void)
{
	const char *device = getenv("TEST_DEVICE");
	return device && !strcmp(device, "gpu");
}

/* Polls until `condition` holds, and fails the test at the deadline. */
#define assert_eventually(condition)                                                                                   \
	do {                                                                                                           \
		uint64_t deadline_ = deadline_after_ns(TEST_TIMEOUT_NS);                                               \
		while (!(condition)) {                                                                                 \
			if (clock_now_ns() > deadline_)                                                                \
				fail_msg("timed out waiting for %s", #condition);                                      \
			sleep_ns(50 * NS_PER_US);                                                                      \
		}                                                                                                      \
	} while (0)
