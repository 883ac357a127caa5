/* Mistakes between a host's threads and a running kernel. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <threads.h>
#include <unistd.h>

#include "tests/check/pairs.h"

struct shared {
	atomic_int flag;
	int data, result;
	atomic_int other_flag;
};

static void await_flag(struct shared *shared, memory_order order)
{
	while (!atomic_load_explicit(&shared->flag, order)) /* [host_without_acquire] [flag_without_atomics] */
		thrd_yield();
}

static void send_to(const char *kernel, cl_svm_mem_flags data_flags, memory_order order)
{
	struct shared *shared = new_svm(LIVE), *data = new_svm(data_flags);
	launch(queue, kernel_with_svm(kernel, shared, data), 1, 1);
	data->data = 42; /* [host_without_release] [kernel_without_acquire] [data_in_coarse_memory] */
	atomic_store_explicit(&shared->flag, 1, order); /* [host_without_release] [kernel_plain_flag] */
	clFinish(queue);
	expect(shared->result == 42);
}

static void receive_from(const char *kernel, cl_svm_mem_flags flags, memory_order order)
{
	struct shared *shared = new_svm(flags);
	launch(queue, kernel_with_svm(kernel, shared, NULL), 1, 1);
	await_flag(shared, order);
	expect(shared->data == 42); /* [host_without_acquire] [kernel_without_release] [kernel_flag_before_data] */
}

static void to_kernel(void)
{
	send_to(NULL, LIVE, memory_order_release);
}

static void from_kernel(void)
{
	receive_from(NULL, LIVE, memory_order_acquire);
}

static void host_without_release(void)
{
	send_to("take", LIVE, wrong ? memory_order_relaxed : memory_order_release);
}

static void host_without_acquire(void)
{
	receive_from("give", LIVE, wrong ? memory_order_relaxed : memory_order_acquire);
}

static void data_in_coarse_memory(void)
{
	send_to("take", wrong ? CL_MEM_READ_WRITE : LIVE, memory_order_release);
}

static void data_without_atomics(void)
{
	send_to("take", wrong ? CL_MEM_SVM_FINE_GRAIN_BUFFER : LIVE, memory_order_release);
}

static void flag_without_atomics(void)
{
	receive_from("give", wrong ? CL_MEM_SVM_FINE_GRAIN_BUFFER : LIVE, memory_order_acquire);
}

static void host_flag_before_data(void)
{
	struct shared *shared = new_svm(LIVE);
	launch(queue, kernel_with_svm("take", shared, shared), 1, 1);
	if (wrong)
		atomic_store(&shared->flag, 1);
	shared->data = 42; /* [host_flag_before_data] */
	if (!wrong)
		atomic_store(&shared->flag, 1);
}

static void host_volatile_flag(void)
{
	struct shared *shared = new_svm(LIVE);
	launch(queue, kernel_with_svm("give", shared, NULL), 1, 1);
	while (!(wrong ? *(volatile int *)&shared->flag : shared->flag)) /* [host_volatile_flag] */
		thrd_yield();
}

static void host_fence_missing(void)
{
	struct shared *shared = new_svm(LIVE);
	launch(queue, kernel_with_svm("give", shared, NULL), 1, 1);
	await_flag(shared, memory_order_relaxed);
	if (!wrong)
		atomic_thread_fence(memory_order_acquire);
	expect(shared->data == 42); /* [host_fence_missing] */
}

static void ring_slot_reused(void)
{
	struct {
		atomic_int written, read;
		int sum, unused, slots[4];
	} *ring = new_svm(LIVE);
	launch(queue, kernel_with_svm(NULL, ring, NULL), 1, 1);
	for (int i = 0; i < 20; i++) {
		while (i - atomic_load_explicit(&ring->read, memory_order_acquire) == 4)
			thrd_yield();
		ring->slots[i % 4] = i; /* [ring_slot_reused] */
		atomic_store_explicit(&ring->written, i + 1, memory_order_release);
	}
	clFinish(queue);
	expect(ring->sum == 190);
}

static void handshake_with_host(void)
{
	atomic_int *flags = new_svm(LIVE);
	launch(queue, kernel_with_svm(NULL, flags, NULL), 1, 1);
	atomic_store(&flags[0], 1);
	int seen = atomic_load(&flags[1]); /* [handshake_with_host] */
	clFinish(queue);
	expect(seen || flags[2]);
}

static void relay_by_host(void)
{
	struct shared *shared = new_svm(LIVE);
	cl_command_queue other = new_queue(0);
	launch(other, kernel_with_svm("take", shared, shared), 1, 1);
	launch(queue, kernel_with_svm("relay_from", shared, NULL), 1, 1);
	while (!atomic_load(&shared->other_flag))
		thrd_yield();
	atomic_store(&shared->flag, 1);
	clFinish(other);
	expect(shared->result == 42);
}

static atomic_int has_seen;
static mtx_t mutex;

static int await_under_mutex(void *shared)
{
	mtx_lock(&mutex);
	await_flag(shared, memory_order_acquire);
	atomic_store_explicit(&has_seen, 1, memory_order_relaxed);
	mtx_unlock(&mutex);
	return 0;
}

/* One thread acquires for another. */
static void thread_not_joined(void)
{
	struct shared *shared = new_svm(LIVE);
	mtx_init(&mutex, mtx_plain);
	thrd_t thread;
	thrd_create(&thread, await_under_mutex, shared);
	launch(queue, kernel_with_svm("give", shared, NULL), 1, 1);
	while (!atomic_load_explicit(&has_seen, memory_order_relaxed))
		thrd_yield();
	if (!wrong)
		mtx_lock(&mutex);
	expect(shared->data == 42); /* [thread_not_joined] */
	thrd_join(thread, NULL);
}

static void *fill(void *words)
{
	for (int i = 0; i < ITEMS; i++)
		((int *)words)[i] = i; /* [launch_before_join] */
	return NULL;
}

static void launch_before_join(void)
{
	int *words = new_svm(LIVE);
	pthread_t thread;
	pthread_create(&thread, NULL, fill, words);
	if (!wrong)
		pthread_join(thread, NULL);
	launch(queue, kernel_with_svm("increment", words, NULL), ITEMS, 1);
	if (wrong)
		pthread_join(thread, NULL);
}

static int sockets[2], bell;

/* What recv() becomes with _FORTIFY_SOURCE. */
ssize_t __recv_chk(int fd, void *to, size_t room, size_t limit, int flags);

static void *fill_and_tell(void *argument)
{
	int *words = argument;
	words[1] = 1;
	eventfd_write(bell, 1);
	if (wrong)
		send(sockets[1], "", 1, 0);
	recv(sockets[1], &words[2], sizeof(int), 0); /* [told_too_early] */
	if (!wrong)
		send(sockets[1], "", 1, 0);
	return NULL;
}

/* An eventfd hands one word over, and a socket the other. */
static void told_too_early(void)
{
	int *words = new_svm(LIVE);
	socketpair(AF_UNIX, SOCK_STREAM, 0, sockets);
	bell = eventfd(0, 0);
	pthread_t thread;
	pthread_create(&thread, NULL, fill_and_tell, words);
	eventfd_read(bell, &(eventfd_t){ 0 });
	expect(words[1] == 1);
	if (wrong)
		recv(sockets[0], &(char){ 0 }, 1, 0);
	send(sockets[0], &(int){ 2 }, sizeof(int), 0);
	if (!wrong)
		__recv_chk(sockets[0], &(char){ 0 }, 1, 1, 0);
	launch(queue, kernel_with_svm("increment", words, NULL), ITEMS, 1);
	pthread_join(thread, NULL);
}

static void system_memory(void)
{
	static struct shared data;
	struct shared *shared = calloc(1, sizeof(*shared));
	launch(queue, kernel_with_svm("take", shared, &data), 1, 1);
	data.data = 42; /* [system_memory] */
	atomic_store_explicit(&shared->flag, 1, wrong ? memory_order_relaxed : memory_order_release);
	clFinish(queue);
	free(shared);
}

/* Either side could be done before the other starts, and then nobody would follow the host's unlock. */
static void unlock_without_release(void)
{
	struct shared *shared = new_svm(LIVE);
	launch(queue, kernel_with_svm(NULL, shared, NULL), 1, 1);
	for (int i = 0; i < 20; i++) {
		while (atomic_exchange(&shared->flag, 1))
			thrd_yield();
		shared->data++; /* [unlock_without_release] */
		atomic_store_explicit(&shared->flag, 0, wrong ? memory_order_relaxed : memory_order_release);
	}
	clFinish(queue);
	expect(shared->data == 40);
}

/* It has the shape of a handshake, and is none. */
static void heartbeat(void)
{
	struct shared *shared = new_svm(LIVE);
	launch(queue, kernel_with_svm(NULL, shared, NULL), 1, 1);
	atomic_store_explicit(&shared->flag, 1, memory_order_relaxed); /* [heartbeat] */
	clFinish(queue);
	expect(atomic_load_explicit(&shared->other_flag, memory_order_relaxed) > 0);
}

static void text_without_release(void)
{
	struct shared *shared = new_svm(LIVE);
	launch(queue, kernel_with_svm("take", shared, shared), 1, 1);
	snprintf((char *)&shared->data, sizeof(shared->data), "%d", wrong); /* [text_without_release] */
	atomic_store_explicit(&shared->flag, 1, wrong ? memory_order_relaxed : memory_order_release);
}

static void exit_before_kernel(void)
{
	int *words = new_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER);
	cl_event gate = clCreateUserEvent(context, NULL);
	clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL);
	launch(queue, kernel_with_svm("increment", words, NULL), wrong ? ITEMS : 1, 1);
	clSetUserEventStatus(gate, CL_COMPLETE);
	words[1] = 1; /* [exit_before_kernel] */
	_exit(EXIT_SUCCESS);
}

const struct pair host_pairs[] = {
	{ "host_without_release", "missing-release", host_without_release, true },
	{ "host_without_acquire", "missing-acquire", host_without_acquire, true },
	{ "kernel_without_release", "missing-release", from_kernel, true },
	{ "kernel_without_acquire", "missing-acquire", to_kernel, true },
	{ "kernel_with_device_scope", "scope", from_kernel, true },
	{ "kernel_flag_before_data", "early-flag", from_kernel, true },
	{ "host_flag_before_data", "early-flag", host_flag_before_data, true },
	{ "kernel_plain_flag", "plain-flag", to_kernel, true },
	{ "host_volatile_flag", "plain-flag", host_volatile_flag, true },
	{ "host_fence_missing", "missing-acquire", host_fence_missing, true },
	{ "data_in_coarse_memory", "memory-kind", data_in_coarse_memory, true },
	{ "data_without_atomics", "memory-kind", data_without_atomics, true },
	{ "flag_without_atomics", "memory-kind", flag_without_atomics, true },
	{ "ring_slot_reused", "missing-release", ring_slot_reused, true },
	{ "handshake_with_host", "seq-cst", handshake_with_host, true },
	{ "relay_by_host", "race", relay_by_host, false },
	{ "thread_not_joined", "race", thread_not_joined, true },
	{ "launch_before_join", "race", launch_before_join, true },
	{ "told_too_early", "race", told_too_early, true },
	{ "system_memory", "missing-release", system_memory, true },
	{ "unlock_without_release", "missing-release", unlock_without_release, true },
	{ "heartbeat", "scope", heartbeat, true },
	{ "text_without_release", "missing-release", text_without_release, true },
	{ "exit_before_kernel", "ownership", exit_before_kernel, true },
	{ 0 },
};
