/* Traffic through a channel of a random shape, between any two of host threads, work-items and work-groups. */
#include "kernels/stress/channels.h"
#include "tools/rig/rig_opencl.h"
#include "tools/stress/scenarios/list.h"

#define MAX_THREADS 3
#define MAX_GROUPS 3
#define MAX_GROUP_SIZE 64
#define MAX_MEMBERS (MAX_GROUPS * MAX_GROUP_SIZE)
#define MAX_MESSAGES 2048
#define MESSAGES_PER_SLOT 64 /* a small ring is slow, since the sides must alternate */

enum kind {
	KIND_THREADS,
	KIND_ITEMS,
	KIND_GROUPS,
};

static const char *const kind_names[] = { "threads", "work-items", "work-groups" };

struct trip {
	struct rig *rig;
	struct traffic traffic;
	struct delivery *deliveries;
	cl_command_queue senders_queue;
};

struct side {
	struct trip *trip;
	bool sends;
	enum kind kind;
	uint32_t members, groups, group_size;
	atomic_uint next_member;
	pthread_t threads[MAX_THREADS];
};

static void pick_members(struct rig *rig, struct side *side)
{
	side->groups = rig_pick(rig, 1, MAX_GROUPS);
	side->group_size = PICK_FROM(rig, ((uint32_t[]){ 1, 7, MAX_GROUP_SIZE }));
	if (side->kind == KIND_THREADS)
		side->members = rig_pick(rig, 1, MAX_THREADS);
	else
		side->members = side->groups * (side->kind == KIND_ITEMS ? side->group_size : 1);
}

/* Only Tandem promises that two kernels run at once. */
static void pick_sides(struct rig *rig, struct side *senders, struct side *receivers)
{
	senders->kind = rig_pick(rig, KIND_ITEMS, KIND_GROUPS);
	receivers->kind = rig_pick(rig, KIND_ITEMS, KIND_GROUPS);
	struct side *on_host[] = { senders, receivers, NULL };
	struct side *side = on_host[rig_pick(rig, 0, rig->subject->met_needs & NEED_TANDEM ? 2 : 1)];
	if (side)
		side->kind = KIND_THREADS;
	pick_members(rig, senders);
	pick_members(rig, receivers);
}

static void *be_member(void *argument)
{
	struct side *side = argument;
	struct trip *trip = side->trip;
	tandem_channel *channel = trip->rig->channel;
	uint32_t member = side->next_member++;
	tandem_status status = side->sends ? send_messages(trip->traffic, channel, member, trip->rig->patience_ns)
	                                   : receive_messages(trip->traffic, channel, trip->deliveries, member,
	                                                      trip->rig->patience_ns);
	if (status != (side->sends ? TANDEM_OK : TANDEM_CLOSED))
		rig_fail(trip->rig, "the messages keep moving", "a %s thread %s", side->sends ? "sending" : "receiving",
		         status == TANDEM_TIMED_OUT ? "timed out" : "found the channel ended");
	return NULL;
}

static void start_side(struct rig *rig, struct side *side, cl_command_queue queue)
{
	if (side->kind == KIND_THREADS) {
		for (uint32_t i = 0; i < side->members; i++)
			side->threads[i] = rig_start_thread(rig, be_member, side);
		return;
	}
	static const char *const names[][2] = {
		[KIND_ITEMS] = { "items_receive", "items_send" },
		[KIND_GROUPS] = { "groups_receive", "groups_send" },
	};
	cl_kernel kernel = rig_new_kernel(rig, rig->program, names[side->kind][side->sends]);
	struct launch launch = { queue, side->groups, side->group_size,
		                 .arguments = { SHARED(rig->channel), BY_VALUE(side->trip->traffic) } };
	if (!side->sends)
		launch.arguments[2] = (struct argument)SHARED(side->trip->deliveries);
	rig_launch(rig, kernel, launch);
	CHECK(rig, clReleaseKernel(kernel));
}

static void join_threads(const struct side *side)
{
	for (uint32_t i = 0; side->kind == KIND_THREADS && i < side->members; i++)
		pthread_join(side->threads[i], NULL);
}

static void check_sender(const struct trip *trip, uint32_t sender)
{
	uint32_t lowest_rank[MAX_MEMBERS] = { 0 };
	for (uint32_t number = 0; number < trip->traffic.messages_per_sender; number++) {
		const struct delivery *delivery =
		        &trip->deliveries[sender * trip->traffic.messages_per_sender + number];
		rig_expect(trip->rig, delivery->count, 1, "the number of deliveries of message %u of sender %u", number,
		           sender);
		if (delivery->damaged || delivery->receiver >= MAX_MEMBERS)
			rig_fail(trip->rig, "messages arrive intact", "message %u of sender %u did not", number,
			         sender);
		if (delivery->rank < lowest_rank[delivery->receiver])
			rig_fail(trip->rig, "each receiver gets a sender's messages in order",
			         "message %u of sender %u overtook an earlier one", number, sender);
		lowest_rank[delivery->receiver] = delivery->rank + 1;
	}
}

static void make_trip(struct rig *rig, struct trip *trip, struct side senders, struct side receivers, uint32_t capacity)
{
	struct traffic *traffic = &trip->traffic;
	senders.trip = receivers.trip = trip;
	senders.sends = true;
	traffic->kernel_timeout = rig_kernel_timeout(rig);
	traffic->messages_per_sender = MAX(MIN(MAX_MESSAGES, MESSAGES_PER_SLOT * capacity) / senders.members, 2);
	traffic->message_count = senders.members * traffic->messages_per_sender;
	rig_describe(rig, "%u %s send to %u %s through %u slots of %u bytes", senders.members, kind_names[senders.kind],
	             receivers.members, kind_names[receivers.kind], capacity, traffic->message_bytes);

	tandem_channel_config config = { traffic->message_bytes, capacity, senders.members, receivers.members };
	rig->channel = rig_new_channel(rig, config, false);
	memset(trip->deliveries, 0, MAX_MESSAGES * sizeof(*trip->deliveries));
	start_side(rig, &receivers, rig->queue);
	start_side(rig, &senders, trip->senders_queue);
	join_threads(&senders);
	join_threads(&receivers);
	CHECK(rig, clFinish(trip->senders_queue));
	CHECK(rig, clFinish(rig->queue));

	for (uint32_t sender = 0; sender < senders.members; sender++)
		check_sender(trip, sender);
	tandem_channel_destroy(rig->channel);
	rig->channel = NULL;
}

static struct trip open_trip(struct rig *rig)
{
	rig_open(rig, "stress/channels.cl");
	return (struct trip){ .rig = rig,
		              .deliveries = rig_new_shared(rig, MAX_MESSAGES * sizeof(struct delivery)),
		              .senders_queue = rig->queue };
}

void stress_channels(struct rig *rig)
{
	struct trip trip = open_trip(rig);
	trip.senders_queue = rig_new_queue(rig, 0);
	while (rig_next_round(rig)) {
		struct side senders = { 0 }, receivers = { 0 };
		pick_sides(rig, &senders, &receivers);
		uint32_t capacity = 1u << rig_pick(rig, 0, 9);
		trip.traffic.message_bytes = rig_pick(rig, SMALLEST_MESSAGE, LARGEST_MESSAGE);
		trip.traffic.batch = rig_pick(rig, 1, LARGEST_BATCH);
		make_trip(rig, &trip, senders, receivers, capacity);
	}
}

void try_channel_each_way(struct rig *rig)
{
	const uint32_t capacity = 16;
	const struct side thread = { .kind = KIND_THREADS, .members = 1 };
	const struct side items = { .kind = KIND_ITEMS, .members = 7, .groups = 1, .group_size = 7 };
	struct trip trip = open_trip(rig);
	trip.traffic = (struct traffic){ .message_bytes = LARGEST_MESSAGE / 2, .batch = LARGEST_BATCH / 2 };
	make_trip(rig, &trip, thread, items, capacity);
	make_trip(rig, &trip, items, thread, capacity);
}
