/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "util/clock.h"
#include "util/macros.h"

/* How long a test waits for something that must happen. Generous, since the machine may be busy. */
#define TEST_TIMEOUT_NS (60 * NS_PER_S)
#define TEST_EXIT_SKIPPED 77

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
