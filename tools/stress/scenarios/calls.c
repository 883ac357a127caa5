/* Work-items and work-groups call the host, some with too little patience. */
#include "kernels/stress/calls.h"

#include <poll.h>

#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define MAX_GROUPS 3
#define MAX_GROUP_SIZE 64
#define MAX_CALLS (2 * MAX_GROUPS * MAX_GROUP_SIZE)
#define MAX_SERVERS 2

struct office {
	struct rig *rig;
	struct outcome *outcomes;
	uint32_t call_count;
};

static uint32_t answer(void *bytes, uint32_t size, uint32_t room, void *data)
{
	(void)room;
	struct office *office = data;
	uint32_t *words = bytes, id = words[0];
	if (id >= office->call_count)
		rig_fail(office->rig, "requests arrive intact", "one has the id %u", id);
	rig_expect(office->rig, size, words_of_call(id) * sizeof(*words), "the size of request %u", id);
	office->outcomes[id].served++;
	for (uint32_t i = 0; i < words_of_call(id); i++)
		words[i] = scramble(words[i]);
	return size;
}

static void *run_event_loop(void *argument)
{
	struct office *office = argument;
	struct rig *rig = office->rig;
	struct pollfd calls = { tandem_channel_descriptor(rig->channel, TANDEM_RECEIVERS), POLLIN, 0 };
	tandem_status status;
	do {
		if (!poll(&calls, 1, (int)(rig->patience_ns / NS_PER_MS)))
			rig_fail(rig, "a call or the close makes the descriptor readable", "poll timed out");
	} while ((status = tandem_serve(rig->channel, answer, office, 0)) == TANDEM_TIMED_OUT);
	rig_expect_status(rig, status, TANDEM_CLOSED, "the event loop");
	return NULL;
}

/* Without servers, an event loop serves. */
static void serve_kernel(struct rig *rig, struct office *office, uint32_t server_count)
{
	tandem_server *servers[MAX_SERVERS];
	for (uint32_t i = 0; i < server_count; i++)
		if (!(servers[i] = tandem_server_start(rig->channel, answer, office)))
			rig_fail(rig, "a server starts", "it did not");
	pthread_t event_loop = server_count ? 0 : rig_start_thread(rig, run_event_loop, office);
	CHECK(rig, clFinish(rig->queue));
	tandem_channel_close(rig->channel);
	for (uint32_t i = 0; i < server_count; i++)
		rig_expect_status(rig, tandem_server_stop(servers[i]), TANDEM_CLOSED, "a server");
	if (!server_count)
		pthread_join(event_loop, NULL);
}

static void check_call(struct rig *rig, const struct outcome *outcome, uint32_t id, bool may_time_out)
{
	if (may_time_out && outcome->status == TANDEM_TIMED_OUT && outcome->served <= 1)
		return;
	rig_expect(rig, outcome->served, 1, "the number of times that call %u was served", id);
	rig_expect_status(rig, outcome->status, TANDEM_OK, "a call");
	if (!outcome->is_right)
		rig_fail(rig, "each call gets its own reply", "call %u did not", id);
}

void stress_calls(struct rig *rig)
{
	rig_open(rig, "stress/calls.cl");
	cl_kernel kernel = rig_new_kernel(rig, rig->program, "call_host");
	struct office office = { rig, rig_new_shared(rig, MAX_CALLS * sizeof(struct outcome)), 0 };
	while (rig_next_round(rig)) {
		struct calling calling = { .by_groups = rig_pick(rig, 0, 1),
			                   .kernel_timeout = rig_kernel_timeout(rig) };
		calling.hasty_polls = rig_pick_or_zero(rig, 200);
		uint32_t groups = rig_pick(rig, 1, MAX_GROUPS), capacity = 1u << rig_pick(rig, 0, 6);
		uint32_t group_size = PICK_FROM(rig, ((uint32_t[]){ 1, 7, MAX_GROUP_SIZE }));
		uint32_t callers = groups * (calling.by_groups ? 1 : group_size),
		         servers = rig_pick(rig, 0, MAX_SERVERS);
		calling.calls_per_caller = rig_pick(rig, 1, MAX_CALLS / callers);
		office.call_count = callers * calling.calls_per_caller;
		rig_describe(rig, "%u %s call %s through %u slots", callers,
		             calling.by_groups ? "work-groups" : "work-items", servers ? "handlers" : "an event loop",
		             capacity);

		memset(office.outcomes, 0, MAX_CALLS * sizeof(struct outcome));
		tandem_channel_config config = { TANDEM_CALLS(LONGEST_CALL * sizeof(uint32_t)), capacity, 0, 0 };
		rig->channel = rig_new_channel(rig, config, false);
		rig_launch(rig, kernel,
		           (struct launch){
		                   NULL, groups, group_size,
		                   .arguments = { SHARED(rig->channel), BY_VALUE(calling), SHARED(office.outcomes) } });
		serve_kernel(rig, &office, servers);
		for (uint32_t id = 0; id < office.call_count; id++)
			check_call(rig, &office.outcomes[id], id, is_hasty(calling, id));
		tandem_channel_destroy(rig->channel);
		rig->channel = NULL;
	}
}
