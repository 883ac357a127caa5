#include "tools/stress/scenarios/service.h"

#include "tools/cli/child.h"

#define MAX_GROUPS 3
#define SMALLEST_CAPACITY 64u
#define MAX_DOUBLINGS 5
#define LAPS_OF_LONGEST_RECORD 3
#define LONGEST_RECORD (sizeof(uint32_t) + LAPS_OF_LONGEST_RECORD * (SMALLEST_CAPACITY << MAX_DOUBLINGS))
#define NO_ID UINT32_MAX

struct service service_open(struct rig *rig)
{
	rig_open(rig, "stress/service.cl");
	struct service service = { .rig = rig,
		                   .kernel = rig_new_kernel(rig, rig->program, "invert"),
		                   .ledger = map_shared(sizeof(struct ledger)) };
	if (!service.ledger)
		rig_fail(rig, "the host has memory", "it has none");
	return service;
}

void service_plan(struct service *service)
{
	struct rig *rig = service->rig;
	service->senders = rig_pick(rig, 1, MAX_SENDERS);
	service->records_per_sender = rig_pick(rig, 1, MAX_RECORDS);
	service->groups = rig_pick(rig, 1, MAX_GROUPS);
	service->group_size = PICK_FROM(rig, ((uint32_t[]){ 1, 7, 64 }));
	service->capacity = SMALLEST_CAPACITY << rig_pick(rig, 0, MAX_DOUBLINGS);
	service->salt = rig_pick(rig, 0, UINT32_MAX);
	service->orders = (struct orders){ .kernel_timeout = rig_kernel_timeout(rig), .unmapped_address = 4096 };
	service->fatal_id = NO_ID;
}

void service_launch(struct service *service)
{
	struct rig *rig = service->rig;
	rig_describe(rig, "%u senders and %u work-groups of %u, with rings of %u bytes", service->senders,
	             service->groups, service->group_size, service->capacity);
	memset(service->ledger, 0, sizeof(*service->ledger));
	tandem_channel_config requests = { TANDEM_RECORDS, service->capacity, service->senders, service->groups };
	tandem_channel_config replies = { TANDEM_RECORDS, service->capacity, service->groups, 1 };
	rig->channel = service->requests = rig_new_channel(rig, requests, service->is_shared);
	service->replies = rig_new_channel(rig, replies, service->is_shared);
	if (!(service->replied = tandem_flag_create(rig->context)))
		rig_fail(rig, "there is memory for a flag", "there is none");
	rig_launch(rig, service->kernel,
	           (struct launch){ NULL, service->groups, service->group_size, .event = &service->event,
	                            .arguments = { SHARED(service->requests), SHARED(service->replies),
	                                           SHARED(service->replied), BY_VALUE(service->orders) } });
}

void service_end(struct service *service, bool succeeds)
{
	struct rig *rig = service->rig;
	cl_int error = clWaitForEvents(1, &service->event);
	rig_expect(rig, error, succeeds ? CL_SUCCESS : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
	           "the result of waiting for the kernel");
	CHECK(rig, clReleaseEvent(service->event));
	if (!succeeds) {
		CHECK(rig, clReleaseCommandQueue(rig->queue));
		rig->queue = rig_new_queue(rig, 0);
	}
	rig->channel = NULL;
	tandem_channel_destroy(service->requests);
	tandem_channel_destroy(service->replies);
	tandem_flag_destroy(service->replied);
}

uint32_t record_id(uint32_t sender, uint32_t number)
{
	return sender * ENDLESS + number;
}

static uint32_t chance_of(const struct service *service, uint32_t id)
{
	return scramble(scramble(id) + service->salt);
}

/* Most are short, and some longer than the ring. */
static uint32_t record_size(const struct service *service, uint32_t id)
{
	uint32_t chance = scramble(chance_of(service, id));
	return sizeof(id) + (chance / 8 % (LAPS_OF_LONGEST_RECORD * service->capacity) >> chance % 8);
}

static uint8_t record_byte(uint32_t id, uint64_t at)
{
	return at < sizeof(id) ? id >> 8 * at : scramble(id + ((uint32_t)at << 8));
}

static void fill(uint8_t *bytes, uint32_t id, uint64_t offset, uint32_t size)
{
	for (uint32_t at = 0; at < size; at++)
		bytes[at] = record_byte(id, offset + at);
}

bool service_send_piece(const struct service *service, tandem_port *out, uint32_t sender, uint64_t timeout_ns)
{
	atomic_uint *accepted = &service->ledger->accounts[sender].accepted;
	uint32_t id = record_id(sender, *accepted);
	tandem_piece piece = tandem_reserve_record(out, record_size(service, id), timeout_ns);
	fill(piece.bytes, id, piece.offset, piece.size);
	if (piece.bytes && id == service->fatal_id && tandem_piece_is_last(piece))
		raise(SIGKILL);
	if (!tandem_commit_piece(out, piece))
		return false;
	*accepted += tandem_piece_is_last(piece);
	return true;
}

static void begin_record_and_give_up(const struct service *service, tandem_port *out)
{
	tandem_piece piece = tandem_reserve_record(out, service->capacity, service->rig->patience_ns);
	fill(piece.bytes, NO_ID, 0, piece.size);
	tandem_commit_piece(out, piece);
	tandem_abandon_record(out);
}

/* By a copy or in place, and now and then after a record that is given up. */
static void send_record(const struct service *service, tandem_port *out, uint32_t sender)
{
	atomic_uint *accepted = &service->ledger->accounts[sender].accepted;
	uint32_t number = *accepted, id = record_id(sender, number), chance = chance_of(service, id);
	if (chance % 7 == 0)
		begin_record_and_give_up(service, out);
	if (chance % 2 && id != service->fatal_id) {
		uint8_t bytes[LONGEST_RECORD];
		fill(bytes, id, 0, record_size(service, id));
		*accepted += tandem_send_record(out, bytes, record_size(service, id), service->rig->patience_ns);
		return;
	}
	while (service_send_piece(service, out, sender, service->rig->patience_ns) && *accepted == number)
		continue;
}

void service_send_all(const struct service *service, tandem_channel *requests, uint32_t sender)
{
	struct account *account = &service->ledger->accounts[sender];
	tandem_port out = tandem_sender(requests);
	while (out.status == TANDEM_OK && account->accepted < service->records_per_sender)
		send_record(service, &out, sender);
	account->sender_ending = out.status;
}

bool service_read_reply(const struct service *service, tandem_port *in, uint64_t timeout_ns)
{
	static uint8_t bytes[LONGEST_RECORD]; /* a timeout may leave the start of a record in it */
	if (!tandem_receive_record(in, bytes, sizeof(bytes), timeout_ns))
		return false;
	uint32_t id;
	memcpy(&id, bytes, sizeof(id));
	id = ~id;
	uint32_t sender = id / ENDLESS, number = id % ENDLESS;
	if (sender >= service->senders)
		rig_fail(service->rig, "only whole records arrive", "one has the id %#x", id);
	rig_expect(service->rig, number, service->ledger->accounts[sender].answered++,
	           "the number of the next reply to sender %u", sender);
	rig_expect(service->rig, (int64_t)in->size, record_size(service, id), "the size of reply %u to sender %u",
	           number, sender);
	for (uint32_t at = 0; at < in->size; at++)
		rig_expect(service->rig, bytes[at], (uint8_t)~record_byte(id, at), "byte %u of reply %u to sender %u",
		           at, number, sender);
	return true;
}

void service_read_all(const struct service *service, tandem_channel *replies)
{
	tandem_port in = tandem_receiver(replies);
	while (service_read_reply(service, &in, service->rig->patience_ns))
		continue;
	service->ledger->reader_ending = in.status;
}

static void *be_sender(void *argument)
{
	struct service *service = argument;
	service_send_all(service, service->requests, service->next_sender++);
	tandem_channel_sender_done(service->requests);
	return NULL;
}

static void *be_reader(void *argument)
{
	const struct service *service = argument;
	service_read_all(service, service->replies);
	return NULL;
}

void service_start_senders(struct service *service)
{
	service->next_sender = 0;
	for (uint32_t i = 0; i < service->senders; i++)
		service->sending_threads[i] = rig_start_thread(service->rig, be_sender, service);
}

void service_start_reader(struct service *service)
{
	service->reading_thread = rig_start_thread(service->rig, be_reader, service);
}

void service_join_senders(const struct service *service, tandem_status ending)
{
	for (uint32_t i = 0; i < service->senders; i++)
		pthread_join(service->sending_threads[i], NULL);
	for (uint32_t i = 0; i < service->senders; i++)
		rig_expect_status(service->rig, service->ledger->accounts[i].sender_ending, ending, "a sender");
}

void service_join_reader(const struct service *service, tandem_status ending)
{
	pthread_join(service->reading_thread, NULL);
	rig_expect_status(service->rig, service->ledger->reader_ending, ending, "the reader");
}

void service_let_run(const struct service *service, uint32_t sender)
{
	uint32_t records = rig_pick(service->rig, 0, MIN(service->records_per_sender, MAX_RECORDS));
	rig_await(service->rig, &service->ledger->accounts[sender].accepted, records, "the number of accepted records");
	dawdle(&service->rig->random, NS_PER_MS);
}

void service_expect_no_loss(const struct service *service, uint32_t sender, uint32_t spare)
{
	const struct account *account = &service->ledger->accounts[sender];
	if (account->answered - account->accepted > spare)
		rig_fail(service->rig, "just the accepted records are answered",
		         "sender %u had %u accepted and %u answered", sender, account->accepted, account->answered);
}

uint32_t service_count_answers(const struct service *service)
{
	uint32_t count = 0;
	for (uint32_t sender = 0; sender < service->senders; sender++)
		count += service->ledger->accounts[sender].answered;
	return count;
}
