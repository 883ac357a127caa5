/* A resident kernel that answers records, and the senders and the reader that keep book of them. Those can be threads
 * or processes. A record's size and bytes follow from its id, which is made of its sender's number and its own. */
#pragma once

#include "kernels/stress/service.h"
#include "tools/rig/rig_opencl.h"

#define MAX_SENDERS 3
#define MAX_RECORDS 40     /* of a sender that ends by itself */
#define ENDLESS (1u << 24) /* as a number of records */

struct account {
	atomic_uint accepted, answered;
	tandem_status sender_ending;
};

/* Shared with child processes. */
struct ledger {
	struct account accounts[MAX_SENDERS];
	tandem_status reader_ending;
};

struct service {
	struct rig *rig;
	cl_kernel kernel;
	struct ledger *ledger;

	/* service_plan() chooses these, and a scenario may then change them. */
	uint32_t senders, records_per_sender, groups, group_size, capacity, salt;
	bool is_shared;
	struct orders orders;
	uint32_t fatal_id; /* its sender kills its own process while it holds the record's last piece */

	tandem_channel *requests, *replies;
	tandem_flag *replied;
	cl_event event;
	atomic_uint next_sender;
	pthread_t sending_threads[MAX_SENDERS], reading_thread;
};

struct service service_open(struct rig *rig);
void service_plan(struct service *service);
void service_launch(struct service *service);

/* Waits for the kernel, which is to end well or badly, and frees the channels. */
void service_end(struct service *service, bool succeeds);

uint32_t record_id(uint32_t sender, uint32_t number);

/* Sends one piece of the sender's next record. False if it could not. */
bool service_send_piece(const struct service *service, tandem_port *out, uint32_t sender, uint64_t timeout_ns);

/* Receives one reply, and checks that it is intact and its sender's next. False if there is none. */
bool service_read_reply(const struct service *service, tandem_port *in, uint64_t timeout_ns);

/* These two go on until they are done or the channel ends, and note in the ledger which it was. */
void service_send_all(const struct service *service, tandem_channel *requests, uint32_t sender);
void service_read_all(const struct service *service, tandem_channel *replies);

/* The same on threads. Each sender ends with tandem_channel_sender_done(). */
void service_start_senders(struct service *service);
void service_start_reader(struct service *service);
void service_join_senders(const struct service *service, tandem_status ending);
void service_join_reader(const struct service *service, tandem_status ending);

/* Waits until a random number of the sender's records are accepted, and then for a random time. */
void service_let_run(const struct service *service, uint32_t sender);

/* Up to `spare` more of the sender's records may have been answered than it knows to be accepted. */
void service_expect_no_loss(const struct service *service, uint32_t sender, uint32_t spare);
uint32_t service_count_answers(const struct service *service);
