/* A service that is cut short in full flow: by a close, by its kernel's end, or by the death of a client. */
#include <sys/wait.h>
#include <tandem/client.h>

#include "tools/stress/scenarios/list.h"
#include "tools/stress/scenarios/service.h"

static void order_at_random(struct service *service, enum deed deed)
{
	uint32_t sender = rig_pick(service->rig, 0, service->senders - 1);
	service->orders.deed = deed;
	service->orders.id = record_id(sender, rig_pick(service->rig, 0, MAX_RECORDS));
}

static void start_endless_traffic(struct service *service)
{
	service->records_per_sender = ENDLESS;
	service_launch(service);
	service_start_senders(service);
	service_start_reader(service);
}

void stress_close_races(struct rig *rig)
{
	struct service service = service_open(rig);
	while (rig_next_round(rig)) {
		service_plan(&service);
		if (rig_pick(rig, 0, 1))
			order_at_random(&service, DEED_CLOSE);
		start_endless_traffic(&service);
		if (service.orders.deed == DEED_NONE) {
			service_let_run(&service, 0);
			tandem_channel_close(service.requests);
		}
		service_join_senders(&service, TANDEM_CLOSED);
		service_join_reader(&service, TANDEM_CLOSED);
		for (uint32_t sender = 0; sender < service.senders; sender++)
			service_expect_no_loss(&service, sender, 0);
		service_end(&service, true);
	}
}

/* The kernel counts a reply once it is accepted, and may end between the two. */
static void expect_failure_everywhere(struct service *service)
{
	struct rig *rig = service->rig;
	rig_expect_status(rig, tandem_flag_wait(service->replied, UINT32_MAX, rig->patience_ns), TANDEM_FAILED,
	                  "a wait for the flag");
	service_join_senders(service, TANDEM_FAILED);
	service_join_reader(service, TANDEM_FAILED);
	uint32_t accepted = tandem_flag_get(service->replied), answers = service_count_answers(service);
	if (answers - accepted > 1)
		rig_fail(rig, "just the accepted replies arrive", "%u were accepted and %u arrived", accepted, answers);
	service_end(service, false);
}

void stress_service_faults(struct rig *rig)
{
	struct service service = service_open(rig);
	while (rig_next_round(rig)) {
		service_plan(&service);
		/* After a page fault, Linux lets the process use the GPU no more. */
		order_at_random(&service,
		                rig_pick(rig, DEED_TRAP, rig->subject->is_gpu ? DEED_ASSERT : DEED_WILD_WRITE));
		start_endless_traffic(&service);
		expect_failure_everywhere(&service);
		uint32_t sender = service.orders.id / ENDLESS;
		rig_expect(rig, service.ledger->accounts[sender].answered, service.orders.id % ENDLESS,
		           "the number of replies to sender %u, whose next record was fatal,", sender);
	}
}

void stress_service_stops(struct rig *rig)
{
	struct service service = service_open(rig);
	while (rig_next_round(rig)) {
		service_plan(&service);
		start_endless_traffic(&service);
		service_let_run(&service, 0);
		CHECK(rig, tandem_stop_kernel(service.event));
		expect_failure_everywhere(&service);
	}
}

#define READER MAX_SENDERS /* in place of a sender's number */

/* A victim never leaves by itself, so that the kill always finds it a member. */
static pid_t start_client(struct service *service, uint32_t sender, bool is_victim)
{
	struct rig *rig = service->rig;
	int descriptor = sender == READER ? tandem_channel_export(service->replies, TANDEM_RECEIVERS)
	                                  : tandem_channel_export(service->requests, TANDEM_SENDERS);
	if (descriptor < 0)
		rig_fail(rig, "a channel can be exported", "%s", strerror(errno));
	pid_t pid = rig_fork(rig);
	if (pid) {
		close(descriptor);
		return pid;
	}
	rig->go = NULL; /* a child has none of the driver's memory */
	if (!(rig->channel = tandem_channel_import(descriptor)))
		rig_fail(rig, "a channel can be imported", "%s", strerror(errno));
	if (sender == READER)
		service_read_all(service, rig->channel);
	else
		service_send_all(service, rig->channel, sender);
	if (is_victim)
		pause();
	tandem_channel_destroy(rig->channel);
	_exit(EXIT_SUCCESS);
}

/* The victim, sender 0, may die between a record's commit and its note of that. Another sender's last commit may
 * overlap the failure, and then arrives or not. */
static void kill_sender(struct rig *rig, struct service *service)
{
	bool kills_itself = rig_pick(rig, 0, 1);
	if (kills_itself)
		service->fatal_id = record_id(0, rig_pick(rig, 0, MAX_RECORDS));
	service->records_per_sender = ENDLESS;
	service_launch(service);
	pid_t clients[MAX_SENDERS] = { 0 };
	for (uint32_t sender = 0; sender < service->senders; sender++)
		clients[sender] = start_client(service, sender, sender == 0);
	service_start_reader(service);
	if (!kills_itself) {
		service_let_run(service, 0);
		kill(clients[0], SIGKILL);
	}
	rig_expect_end(rig, clients[0], W_EXITCODE(0, SIGKILL));
	for (uint32_t sender = 1; sender < service->senders; sender++) {
		rig_expect_end(rig, clients[sender], 0);
		rig_expect_status(rig, service->ledger->accounts[sender].sender_ending, TANDEM_PEER_LOST,
		                  "another client");
	}
	service_join_reader(service, TANDEM_CLOSED);
	for (uint32_t sender = 0; sender < service->senders; sender++)
		service_expect_no_loss(service, sender, 1);
	rig_expect_status(rig, tandem_channel_read_statistics(service->requests).status, TANDEM_PEER_LOST,
	                  "the channel");
}

/* The kernel goes on to the last request, and drops the replies. */
static void kill_reader(struct rig *rig, struct service *service)
{
	service_launch(service);
	pid_t client = start_client(service, READER, true);
	service_start_senders(service);
	service_let_run(service, 0);
	kill(client, SIGKILL);
	rig_expect_end(rig, client, W_EXITCODE(0, SIGKILL));
	service_join_senders(service, TANDEM_OK);
	CHECK(rig, clFinish(rig->queue));
	rig_expect(rig, (int64_t)tandem_channel_read_statistics(service->requests).received,
	           (int64_t)service->senders * service->records_per_sender,
	           "the number of records that the kernel took");
}

void stress_client_kills(struct rig *rig)
{
	struct service service = service_open(rig);
	service.is_shared = true;
	while (rig_next_round(rig)) {
		service_plan(&service);
		if (rig_pick(rig, 0, 3))
			kill_sender(rig, &service);
		else
			kill_reader(rig, &service);
		service_end(&service, true);
	}
}
