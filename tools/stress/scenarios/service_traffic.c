/* A service in good health: records from threads, and from one thread that waits only in epoll. */
#include <sys/epoll.h>
#include <unistd.h>

#include "tools/stress/scenarios/list.h"
#include "tools/stress/scenarios/service.h"

static void expect_totals(const struct service *service)
{
	struct rig *rig = service->rig;
	for (uint32_t sender = 0; sender < service->senders; sender++)
		service_expect_no_loss(service, sender, 0);
	uint32_t count = service->senders * service->records_per_sender;
	rig_expect(rig, tandem_flag_get(service->replied), count, "the kernel's count of replies");
	tandem_channel_statistics statistics = tandem_channel_read_statistics(service->requests);
	rig_expect(rig, (int64_t)statistics.sent, count, "the channel's total of records sent");
	rig_expect(rig, (int64_t)statistics.received, count, "the channel's total of records received");
	rig_expect(rig, statistics.depth, 0, "the channel's depth");
}

void stress_records(struct rig *rig)
{
	struct service service = service_open(rig);
	while (rig_next_round(rig)) {
		service_plan(&service);
		service_launch(&service);
		service_start_senders(&service);
		service_start_reader(&service);
		service_join_senders(&service, TANDEM_OK);
		service_join_reader(&service, TANDEM_CLOSED);
		expect_totals(&service);
		service_end(&service, true);
	}
}

enum source {
	SOURCE_ROOM,
	SOURCE_REPLIES,
	SOURCE_FLAG,
	SOURCE_COUNT,
};

struct loop {
	struct service *service;
	tandem_port out, in;
	uint32_t seen; /* of the flag */
};

/* Calls until one times out. Returns whether there is more to wait for. */
static bool drain(struct loop *loop, enum source source)
{
	struct service *service = loop->service;
	if (source == SOURCE_ROOM) {
		while (service->ledger->accounts[0].accepted < service->records_per_sender)
			if (!service_send_piece(service, &loop->out, 0, 0)) {
				rig_expect_status(service->rig, loop->out.status, TANDEM_TIMED_OUT, "sending");
				return true;
			}
		return false;
	}
	if (source == SOURCE_REPLIES) {
		while (service_read_reply(service, &loop->in, 0))
			continue;
		if (loop->in.status != TANDEM_TIMED_OUT)
			rig_expect_status(service->rig, loop->in.status, TANDEM_CLOSED, "receiving");
		return loop->in.status == TANDEM_TIMED_OUT;
	}
	while (tandem_flag_wait_for_change(service->replied, loop->seen, 0) == TANDEM_OK)
		loop->seen = tandem_flag_get(service->replied);
	if (loop->seen < service->records_per_sender)
		return true;
	tandem_channel_sender_done(service->requests); /* only now, since a close would wake every descriptor */
	return false;
}

static void run_loop(struct rig *rig, struct service *service, uint32_t trigger)
{
	struct loop loop = { service, tandem_sender(service->requests), tandem_receiver(service->replies), 0 };
	int descriptors[SOURCE_COUNT] = { tandem_channel_descriptor(service->requests, TANDEM_SENDERS),
		                          tandem_channel_descriptor(service->replies, TANDEM_RECEIVERS),
		                          tandem_flag_descriptor(service->replied) };
	int epoll = epoll_create1(EPOLL_CLOEXEC);
	for (enum source source = 0; source < SOURCE_COUNT; source++)
		if (epoll_ctl(epoll, EPOLL_CTL_ADD, descriptors[source],
		              &(struct epoll_event){ EPOLLIN | trigger, { .u32 = source } }))
			rig_fail(rig, "epoll takes the descriptors", "%s", strerror(errno));
	for (uint32_t left = SOURCE_COUNT; left;) {
		struct epoll_event event;
		if (TEMP_FAILURE_RETRY(epoll_wait(epoll, &event, 1, (int)(rig->patience_ns / NS_PER_MS))) != 1)
			rig_fail(rig, "a descriptor becomes readable",
			         "none did, with %u records sent, %u counted and %u read",
			         service->ledger->accounts[0].accepted, loop.seen, service_count_answers(service));
		dawdle(&rig->random, 200 * NS_PER_US);
		if (!drain(&loop, event.data.u32)) {
			epoll_ctl(epoll, EPOLL_CTL_DEL, descriptors[event.data.u32], NULL);
			left--;
		}
	}
	close(epoll);
}

void stress_descriptors(struct rig *rig)
{
	struct service service = service_open(rig);
	while (rig_next_round(rig)) {
		service_plan(&service);
		service.senders = 1;
		service_launch(&service);
		run_loop(rig, &service, rig_pick(rig, 0, 1) ? EPOLLET : 0);
		expect_totals(&service);
		service_end(&service, true);
	}
}
