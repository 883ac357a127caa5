/* tandem-first-result cpu|gpu NUMBER builds a kernel that holds NUMBER, runs it, checks it and writes this. */
#pragma once

#include <stdint.h>

struct first_result {
	uint64_t ready_ns; /* clock_now_ns() when the result was there */
	uint64_t resident_bytes;
};
