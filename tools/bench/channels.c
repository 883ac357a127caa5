/* Channels between the host and a resident kernel, beside what two threads would use without them. */
#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <tandem/channel.h>
#include <unistd.h>

#include "channels.cl.h"
#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/thread.h"

#define ROUND_NS (30 * NS_PER_MS)
#define RING_BYTES 65536
#define RECORD_WORDS 8
#define MESSAGES_PER_SAMPLE 16384 /* more than a ring or a socket holds, so that the receiver's time counts */
#define CALLS_PER_SAMPLE 32
#define PAUSE_NS (20 * NS_PER_MS)
#define PAUSES_PER_ROUND 5
#define IDLE_SETTLING_NS (50 * NS_PER_MS)
#define IDLE_WINDOW_NS (250 * NS_PER_MS)

static struct session open_service(struct trial *trial, const char *kernel)
{
	return session_open(trial, channels_cl, kernel, "-cl-std=CL3.0");
}

static tandem_channel *pass_channel(const struct session *session, cl_uint index, uint32_t size, uint32_t capacity)
{
	tandem_channel *channel =
	        tandem_channel_create(session->context, &(tandem_channel_config){ size, capacity, 1, 1 });
	if (!channel)
		trial_fail(session->trial, "it has no fine-grained SVM with atomics");
	CHECK(session, clSetKernelArgSVMPointer(session->kernel, index, channel));
	return channel;
}

static void launch(const struct session *session)
{
	size_t one = 1;
	CHECK(session, clEnqueueNDRangeKernel(session->queue, session->kernel, 1, NULL, &one, &one, 0, NULL, NULL));
	CHECK(session, clFlush(session->queue));
}

static void finish(const struct session *session, tandem_channel *channel)
{
	tandem_channel_close(channel);
	CHECK(session, clFinish(session->queue));
	tandem_channel_destroy(channel);
}

static pthread_t start_thread(struct trial *trial, void *(*run)(void *), void *argument)
{
	pthread_t thread;
	if (thread_start(&thread, "other-end", 0, run, argument))
		trial_fail(trial, "cannot start a thread");
	return thread;
}

static void expect(struct trial *trial, uint64_t seen, uint64_t wanted)
{
	if (seen != wanted)
		trial_fail(trial, "the other end came to %lu, not %lu", seen, wanted);
}

typedef bool send_fn(void *to, const uint64_t *words);

/* The messages start with 0, 1, 2 and so on. Returns their sum. */
static inline __attribute__((always_inline)) uint64_t stream(struct trial *trial, send_fn *send_one, void *to)
{
	uint64_t words[RECORD_WORDS] = { 0 }, count = 0;
	for (uint64_t end_ns = deadline_after_ns(ROUND_NS), start_ns; (start_ns = clock_now_ns()) < end_ns || !count;) {
		for (uint32_t i = 0; i < MESSAGES_PER_SAMPLE; i++) {
			words[0] = count++;
			if (!send_one(to, words))
				trial_fail(trial, "message %lu was not sent", words[0]);
		}
		trial_record_each(trial, start_ns, MESSAGES_PER_SAMPLE);
	}
	return count * (count - 1) / 2;
}

static bool send_element(void *port, const uint64_t *words)
{
	return tandem_send(port, words, sizeof(*words), 1, TRIAL_WAIT_NS);
}

static bool send_record(void *port, const uint64_t *words)
{
	return tandem_send_record(port, words, RECORD_WORDS * sizeof(*words), TRIAL_WAIT_NS);
}

static void stream_to_kernel(struct trial *trial, bool has_records)
{
	struct session session = open_service(trial, has_records ? "sum_records" : "sum_elements");
	uint64_t total;
	cl_mem result = session_new_buffer(&session, sizeof(total), NULL);
	CHECK(&session, clSetKernelArg(session.kernel, 1, sizeof(result), &result));
	while (trial_next_round(trial)) {
		tandem_channel *channel =
		        has_records ? pass_channel(&session, 0, TANDEM_RECORDS, RING_BYTES)
		                    : pass_channel(&session, 0, sizeof(total), RING_BYTES / sizeof(total));
		launch(&session);
		tandem_port out = tandem_sender(channel);
		uint64_t sum = has_records ? stream(trial, send_record, &out) : stream(trial, send_element, &out);
		finish(&session, channel);
		CHECK(&session,
		      clEnqueueReadBuffer(session.queue, result, CL_TRUE, 0, sizeof(total), &total, 0, NULL, NULL));
		expect(trial, total, sum);
	}
}

void measure_elements_to_kernel(struct trial *trial)
{
	stream_to_kernel(trial, false);
}

void measure_records_to_kernel(struct trial *trial)
{
	stream_to_kernel(trial, true);
}

struct pair {
	int sockets[2];
	size_t message_bytes;
	uint64_t total;
};

static bool write_message(void *to, const uint64_t *words)
{
	const struct pair *pair = to;
	return write(pair->sockets[0], words, pair->message_bytes) == (ssize_t)pair->message_bytes;
}

/* It takes as many messages at once as have come. */
static void *sum_messages(void *argument)
{
	struct pair *pair = argument;
	static uint64_t words[RING_BYTES / sizeof(uint64_t)];
	for (ssize_t bytes; (bytes = read(pair->sockets[1], words, sizeof(words))) > 0;)
		for (size_t i = 0; i < bytes / sizeof(*words); i++)
			pair->total += words[i];
	return NULL;
}

void measure_socket_pair(struct trial *trial)
{
	while (trial_next_round(trial)) {
		struct pair pair = { .message_bytes = *(const size_t *)trial->parameter };
		if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair.sockets))
			trial_fail(trial, "cannot make a socket pair");
		pthread_t reader = start_thread(trial, sum_messages, &pair);
		uint64_t sum = stream(trial, write_message, &pair);
		close(pair.sockets[0]);
		pthread_join(reader, NULL);
		close(pair.sockets[1]);
		expect(trial, pair.total, sum);
	}
}

/* False once the channel is closed and empty. */
static bool serve_call(struct trial *trial, tandem_port *port, uint64_t *count)
{
	tandem_request request = tandem_accept(port, TRIAL_WAIT_NS);
	if (port->status == TANDEM_CLOSED)
		return false;
	if (!request.bytes)
		trial_fail(trial, "call %lu did not come", *count);
	uint64_t *number = request.bytes;
	expect(trial, *number, *count);
	*number = ++*count;
	return tandem_reply(port, request, sizeof(*number));
}

void measure_calls_to_host(struct trial *trial)
{
	struct session session = open_service(trial, "keep_calling");
	while (trial_next_round(trial)) {
		tandem_channel *calls = pass_channel(&session, 0, TANDEM_CALLS(sizeof(uint64_t)), 16);
		launch(&session);
		tandem_port port = tandem_receiver(calls);
		uint64_t count = 0;
		serve_call(trial, &port, &count); /* includes the kernel's start */
		uint64_t end_ns = deadline_after_ns(ROUND_NS), start_ns;
		do {
			start_ns = clock_now_ns();
			for (int i = 0; i < CALLS_PER_SAMPLE; i++)
				serve_call(trial, &port, &count);
			trial_record_each(trial, start_ns, CALLS_PER_SAMPLE);
		} while (start_ns < end_ns);
		tandem_channel_close(calls);
		while (serve_call(trial, &port, &count))
			continue;
		finish(&session, calls);
	}
}

/* A kernel that answers each number with the next. It lasts for a round, since a waiting wave is not idle. */
struct oracle {
	tandem_channel *questions, *answers;
	tandem_port out, in;
};

static void ask(struct trial *trial, struct oracle *oracle, uint64_t number)
{
	uint64_t answer = 0;
	tandem_send(&oracle->out, &number, sizeof(number), 1, TRIAL_WAIT_NS);
	tandem_receive(&oracle->in, &answer, sizeof(answer), 1, TRIAL_WAIT_NS);
	expect(trial, answer, number + 1);
}

static void consult_oracle(struct trial *trial, void (*round)(struct trial *trial, struct oracle *oracle))
{
	struct session session = open_service(trial, "increment");
	while (trial_next_round(trial)) {
		struct oracle oracle = { .questions = pass_channel(&session, 0, sizeof(uint64_t), 16),
			                 .answers = pass_channel(&session, 1, sizeof(uint64_t), 16) };
		oracle.out = tandem_sender(oracle.questions);
		oracle.in = tandem_receiver(oracle.answers);
		launch(&session);
		ask(trial, &oracle, 0);
		round(trial, &oracle);
		finish(&session, oracle.questions);
		tandem_channel_destroy(oracle.answers);
	}
}

static void ask_after_pauses(struct trial *trial, struct oracle *oracle)
{
	for (uint64_t number = 1; number <= PAUSES_PER_ROUND; number++) {
		sleep_ns(PAUSE_NS);
		uint64_t start_ns = clock_now_ns();
		ask(trial, oracle, number);
		trial_record_each(trial, start_ns, 1);
	}
}

void measure_waking_kernel(struct trial *trial)
{
	consult_oracle(trial, ask_after_pauses);
}

static void wait_in_vain(struct trial *trial, struct oracle *oracle)
{
	uint64_t answer;
	sleep_ns(IDLE_SETTLING_NS);
	uint64_t start_ns = clock_now_ns(), used_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	expect(trial, tandem_receive(&oracle->in, &answer, sizeof(answer), 1, IDLE_WINDOW_NS), 0);
	used_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - used_ns;
	trial_record(trial, (double)used_ns / seconds_from_ns(clock_now_ns() - start_ns));
	ask(trial, oracle, 1);
}

void measure_idle_service(struct trial *trial)
{
	consult_oracle(trial, wait_in_vain);
}

static void set_and_wake(atomic_uint *word, unsigned value)
{
	*word = value;
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

static void sleep_while(atomic_uint *word, unsigned value)
{
	while (*word == value)
		syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL);
}

static void *answer_by_futex(void *word)
{
	for (unsigned number = 0; number < 2 * PAUSES_PER_ROUND; number += 2) {
		sleep_while(word, number);
		set_and_wake(word, number + 2);
	}
	return NULL;
}

void measure_waking_thread(struct trial *trial)
{
	while (trial_next_round(trial)) {
		atomic_uint word = 0;
		pthread_t thread = start_thread(trial, answer_by_futex, &word);
		for (unsigned number = 1; number < 2 * PAUSES_PER_ROUND; number += 2) {
			sleep_ns(PAUSE_NS);
			uint64_t start_ns = clock_now_ns();
			set_and_wake(&word, number);
			sleep_while(&word, number);
			trial_record_each(trial, start_ns, 1);
		}
		pthread_join(thread, NULL);
	}
}
