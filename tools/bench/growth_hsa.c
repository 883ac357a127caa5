/* HSA calls whose cost must not grow with the number of things that exist. Each records the time for one. */
#include <hsa/hsa_ext_amd.h>
#include <stdatomic.h>
#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/clock.h"

#define LOOKUPS 20000
#define QUEUE_ENDS 50
#define LOCKED_BYTES 4096

#define CHECK_HSA(trial, call)                                                                                         \
	do {                                                                                                           \
		if ((call) != HSA_STATUS_SUCCESS)                                                                      \
			trial_fail(trial, "%s: %s", #call, tandem_last_error());                                       \
	} while (0)

struct hsa_session {
	struct session base;
	hsa_agent_t agent;
	size_t count;
};

static hsa_status_t take_agent(hsa_agent_t agent, void *data)
{
	struct hsa_session *session = data;
	hsa_device_type_t type;
	hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
	session->agent = agent;
	bool is_wanted = (type == HSA_DEVICE_TYPE_CPU) == (session->base.trial->device_type == CL_DEVICE_TYPE_CPU);
	return is_wanted ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static struct hsa_session open_session(struct trial *trial)
{
	struct hsa_session session = { .base = session_open(trial, NULL, NULL, NULL),
		                       .count = *(const size_t *)trial->parameter };
	CHECK_HSA(trial, hsa_init());
	hsa_iterate_agents(take_agent, &session);
	return session;
}

static hsa_signal_t new_signal(struct trial *trial, size_t value)
{
	hsa_signal_t signal;
	CHECK_HSA(trial, hsa_signal_create((hsa_signal_value_t)value, 0, NULL, &signal));
	return signal;
}

static void await_zero(struct trial *trial, hsa_signal_t signal)
{
	hsa_signal_value_t value =
	        hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, TRIAL_WAIT_NS, HSA_WAIT_STATE_BLOCKED);
	if (value)
		trial_fail(trial, "a signal stayed at %ld, and did not reach 0", value);
}

/* The second half of the copies waits for the signal that counts the first half down. */
void measure_copies_behind_a_counter(struct trial *trial)
{
	struct hsa_session session = open_session(trial);
	static char bytes[2];
	while (trial_next_round(trial)) {
		hsa_signal_t first = new_signal(trial, session.count), second = new_signal(trial, session.count);
		uint64_t start = clock_now_ns();
		for (size_t i = 0; i < 2 * session.count; i++) {
			bool waits = i < session.count;
			CHECK_HSA(trial,
			          hsa_amd_memory_async_copy(&bytes[0], session.agent, &bytes[1], session.agent, 1,
			                                    waits, waits ? &first : NULL, waits ? second : first));
		}
		await_zero(trial, second);
		trial_record_each(trial, start, session.count);
	}
}

static bool count_call(hsa_signal_value_t value, void *count)
{
	(void)value;
	++*(atomic_size_t *)count;
	return false;
}

/* Each handler waits for its own value of one signal. */
void measure_handlers_of_a_signal(struct trial *trial)
{
	struct hsa_session session = open_session(trial);
	while (trial_next_round(trial)) {
		hsa_signal_t signal = new_signal(trial, 0);
		atomic_size_t call_count = 0;
		uint64_t start = clock_now_ns();
		for (size_t i = 1; i <= session.count; i++)
			CHECK_HSA(trial, hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_GTE, i, count_call,
			                                              (void *)&call_count));
		for (size_t i = 0; i < session.count; i++)
			hsa_signal_add_screlease(signal, 1);
		trial_await_count(trial, &call_count, session.count, "handlers");
		trial_record_each(trial, start, session.count);
	}
}

void measure_locked_ranges(struct trial *trial)
{
	struct hsa_session session = open_session(trial);
	char *memory = session_allocate(&session.base, session.count * LOCKED_BYTES);
	char *end = memory + session.count * LOCKED_BYTES;
	while (trial_next_round(trial)) {
		uint64_t start = clock_now_ns();
		void *on_device;
		for (char *range = memory; range < end; range += LOCKED_BYTES)
			CHECK_HSA(trial, hsa_amd_memory_lock(range, LOCKED_BYTES, NULL, 0, &on_device));
		for (char *range = memory; range < end; range += LOCKED_BYTES) {
			hsa_amd_pointer_info_t info = { .size = sizeof(info) };
			CHECK_HSA(trial, hsa_amd_pointer_info(range + 1, &info, NULL, NULL, NULL));
			if (info.hostBaseAddress != range)
				trial_fail(trial, "a pointer into %p was said to lie in %p", (void *)range,
				           info.hostBaseAddress);
		}
		for (char *range = memory; range < end; range += LOCKED_BYTES)
			CHECK_HSA(trial, hsa_amd_memory_unlock(range));
		trial_record_each(trial, start, session.count);
	}
}

void measure_symbols_by_name(struct trial *trial)
{
	struct hsa_session session = open_session(trial);
	cl_program program = session_build_numbered_kernels(&session.base, session.count);
	size_t size;
	CHECK(&session.base, clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));
	void *binary = session_allocate(&session.base, size);
	CHECK(&session.base, clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), (void *)&binary, NULL));
	hsa_code_object_t object;
	CHECK_HSA(trial, hsa_code_object_deserialize(binary, size, NULL, &object));
	while (trial_next_round(trial)) {
		uint64_t start = clock_now_ns();
		for (size_t i = 0; i < LOOKUPS; i++) {
			char name[64];
			hsa_code_symbol_t symbol;
			snprintf(name, sizeof(name), "%s.kd", numbered_kernel(i % session.count));
			CHECK_HSA(trial, hsa_code_object_get_symbol(object, name, &symbol));
		}
		trial_record_each(trial, start, LOOKUPS);
	}
}

void measure_queue_end_among_signals(struct trial *trial)
{
	struct hsa_session session = open_session(trial);
	for (size_t i = 0; i < session.count; i++)
		new_signal(trial, 1);
	while (trial_next_round(trial)) {
		for (int i = 0; i < QUEUE_ENDS; i++) {
			hsa_queue_t *queue;
			CHECK_HSA(trial,
			          hsa_queue_create(session.agent, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 0, 0, &queue));
			uint64_t start = clock_now_ns();
			CHECK_HSA(trial, hsa_queue_destroy(queue));
			trial_record_each(trial, start, 1);
		}
	}
}
