/* Tests of the HSA API, on the agent that TEST_DEVICE names. Whatever goes wrong fails the test. */
#pragma once

#include <hsa/hsa_ext_amd.h>
#include <stdatomic.h>
#include <tandem/hsa_ext.h>

#include "tests/support/test.h"

#define assert_status(call, expected)                                                                                  \
	do {                                                                                                           \
		uint32_t status_ = (call);                                                                             \
		if (status_ != (uint32_t)(expected))                                                                   \
			fail_msg("%s gave %#x, not %s: %s", #call, status_, #expected, tandem_last_error());           \
	} while (0)

#define assert_ok(call) assert_status(call, HSA_STATUS_SUCCESS)

struct hsa_fixture {
	hsa_agent_t agent, cpu; /* the same, unless is_gpu */
	bool is_gpu;
	hsa_amd_memory_pool_t fine, kernarg, coarse;
	hsa_executable_t executable; /* of the latest fixture_load() */
};

extern struct hsa_fixture fixture;

/* A cmocka set-up and tear-down, for a group or a test. Closing frees all that the functions below create. */
int fixture_open(void **state);
int fixture_close(void **state);

/* Compiles OpenCL C 2.0 for `agent`, and loads it. */
hsa_executable_t fixture_load(hsa_agent_t agent, const char *source);

void *fixture_allocate(hsa_amd_memory_pool_t pool, size_t bytes);
hsa_signal_t fixture_signal(hsa_signal_value_t value);

/* Waits until the signal is below 1, and returns its value. */
hsa_signal_value_t fixture_wait(hsa_signal_t signal);

struct test_queue {
	hsa_queue_t *handle;
	_Atomic hsa_status_t status; /* what its callback was told */
	_Atomic unsigned callback_count;
};

/* A multi-producer queue of the least size. `queue` must outlive it. */
void queue_open(struct test_queue *queue, hsa_agent_t agent);

#define ARGUMENTS(...) ((const uint64_t[]){ __VA_ARGS__ })
#define ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))

struct test_launch {
	const char *kernel;
	const uint64_t *arguments;  /* one for each that the kernel declares */
	uint32_t grid[3], group[3]; /* sizes of 0 count as 1, and the dimensions are those that the grid gives */
	hsa_signal_t completion;
	hsa_agent_t agent;        /* if not fixture.agent */
	const hsa_queue_t *queue; /* that it is for: a gfx8 kernel needs this to trap, or to use a generic address */
};

/* Packets with the barrier bit and system fences. A dispatch's kernargs serve any number of submissions. */
hsa_kernel_dispatch_packet_t packet_dispatch(const struct test_launch *launch);
hsa_barrier_and_packet_t packet_barrier(hsa_packet_type_t type, hsa_signal_t completion);

/* Waits for room, writes the 64 bytes and rings. Any thread may call it. */
void queue_submit(hsa_queue_t *queue, const void *packet);

/* Submits a dispatch with a new completion signal, and returns that. */
hsa_signal_t queue_launch(const struct test_queue *queue, struct test_launch launch);
