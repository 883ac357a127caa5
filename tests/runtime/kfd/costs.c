/* The program that scripts/kfd-costs runs on either runtime, under callgrind and under strace. Usage: costs CODE_OBJECT
 *
 * Counting is on in the runtime's threads, and off inside the virtual APU, whose entry points are wrapped below. Each
 * call of one stands for a system call on real hardware. strace sees counting start and stop as writes to no file. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <hsa/hsa.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

#include "util/clock.h"

#define REPEATS 100
#define QUEUE_PACKETS 128
#define SETTLE_NS (300 * NS_PER_MS)
#define TIME_LIMIT_NS (120 * NS_PER_S)

static bool under_callgrind;
static _Thread_local bool counting;
static _Atomic unsigned driver_calls, allocations;

static void mark(const char *text)
{
	int error = errno;
	syscall(SYS_write, -1, text, strlen(text));
	errno = error;
}

static bool set_counting(bool on)
{
	bool was_on = counting;
	counting = on;
	if (on != was_on && under_callgrind)
		CALLGRIND_TOGGLE_COLLECT;
	else if (on != was_on)
		mark(on ? "on" : "off");
	return was_on;
}

/* An allocator takes one word or two. dlsym() would allocate, but glibc has a second name for each. */
#define COUNT_ALLOCATIONS(name, real_name)                                                                             \
	void *real_##name(long a, long b) __asm__(#real_name);                                                         \
	void *count_##name(long a, long b) __asm__(#name);                                                             \
	void *count_##name(long a, long b)                                                                             \
	{                                                                                                              \
		allocations += counting;                                                                               \
		return real_##name(a, b);                                                                              \
	}

COUNT_ALLOCATIONS(malloc, __libc_malloc)
COUNT_ALLOCATIONS(calloc, __libc_calloc)
COUNT_ALLOCATIONS(realloc, __libc_realloc)
COUNT_ALLOCATIONS(memalign, __libc_memalign)
COUNT_ALLOCATIONS(aligned_alloc, __libc_memalign)

int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
	*memory = count_memalign((long)alignment, (long)bytes);
	return *memory ? 0 : ENOMEM;
}

/* No entry point takes more than six words, all in registers. */
#define WRAP(name)                                                                                                     \
	long wrap_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);                               \
	long wrap_##name(long a, long b, long c, long d, long e, long f)                                               \
	{                                                                                                              \
		driver_calls += counting;                                                                              \
		bool was_on = set_counting(false);                                                                     \
		long (*next)(long, long, long, long, long, long) = dlsym(RTLD_NEXT, #name);                            \
		long result = next(a, b, c, d, e, f);                                                                  \
		set_counting(was_on);                                                                                  \
		return result;                                                                                         \
	}

WRAP(access)
WRAP(fopen)
WRAP(fopen64)
WRAP(ioctl)
WRAP(mmap)
WRAP(mmap64)
WRAP(munmap)
WRAP(open)
WRAP(open64)
WRAP(opendir)
WRAP(stat)
WRAP(stat64)

struct thread_start {
	void *(*run)(void *);
	void *argument;
	bool counted;
};

static void *run_thread(void *heap_start)
{
	struct thread_start start = *(struct thread_start *)heap_start;
	free(heap_start);
	set_counting(start.counted);
	return start.run(start.argument);
}

/* A thread is the runtime's if it was started while counting. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
	bool was_on = set_counting(false);
	int (*next)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) = dlsym(RTLD_NEXT, __func__);
	struct thread_start *start = malloc(sizeof(*start));
	if (!start)
		abort();
	*start = (struct thread_start){ run, argument, was_on };
	set_counting(was_on);
	return next(thread, attributes, run_thread, start);
}

static void check(hsa_status_t status, const char *call)
{
	if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK)
		return;
	fprintf(stderr, "%s gave %#x\n", call, status);
	exit(EXIT_FAILURE);
}
#define CHECK(call) check(call, #call)

/* Lets the runtime's threads finish what the step has caused. The script leaves out a step named "-". */
static void end_step(const char *step, int repeats)
{
	set_counting(false);
	sleep_ns(SETTLE_NS);
	char name[64];
	snprintf(name, sizeof(name), "step %s %d %u %u", step, repeats, driver_calls, allocations);
	CALLGRIND_DUMP_STATS_AT(name);
	mark(name);
	driver_calls = allocations = 0;
	set_counting(true);
}

static hsa_status_t find_gpu(hsa_agent_t agent, void *gpu)
{
	hsa_device_type_t type;
	CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
	if (type == HSA_DEVICE_TYPE_GPU)
		*(hsa_agent_t *)gpu = agent;
	return HSA_STATUS_SUCCESS;
}

static uint64_t load_kernel(hsa_agent_t gpu, const char *path)
{
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;
	hsa_executable_symbol_t symbol;
	uint64_t kernel_object;
	CHECK(hsa_code_object_reader_create_from_file(open(path, O_RDONLY), &reader));
	CHECK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable));
	CHECK(hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL));
	CHECK(hsa_executable_freeze(executable, NULL));
	CHECK(hsa_executable_get_symbol_by_name(executable, "empty.kd", &gpu, &symbol));
	CHECK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel_object));
	return kernel_object;
}

/* How long the kernel takes is the simulator's affair, so the counted wait starts when it has ended. */
static void dispatch(hsa_queue_t *queue, uint64_t kernel_object, hsa_signal_t done)
{
	hsa_signal_store_relaxed(done, 1);
	uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
	hsa_kernel_dispatch_packet_t *packet = (hsa_kernel_dispatch_packet_t *)queue->base_address + index;
	packet->setup = 1;
	packet->workgroup_size_x = packet->workgroup_size_y = packet->workgroup_size_z = 1;
	packet->grid_size_x = packet->grid_size_y = packet->grid_size_z = 1;
	packet->kernel_object = kernel_object;
	packet->completion_signal = done;
	__atomic_store_n(&packet->header, HSA_PACKET_TYPE_KERNEL_DISPATCH, __ATOMIC_RELEASE);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);

	set_counting(false);
	for (uint64_t deadline = deadline_after_ns(TIME_LIMIT_NS); hsa_signal_load_relaxed(done); sleep_ns(NS_PER_MS))
		check(clock_now_ns() < deadline ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR, "the dispatch");
	set_counting(true);
	hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return EXIT_FAILURE;
	under_callgrind = RUNNING_ON_VALGRIND;
	set_counting(true);
	CHECK(hsa_init());
	end_step("init", 1);

	hsa_agent_t gpu = { 0 };
	CHECK(hsa_iterate_agents(find_gpu, &gpu));
	end_step("-", 1);
	hsa_queue_t *queue;
	CHECK(hsa_queue_create(gpu, QUEUE_PACKETS, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX, UINT32_MAX, &queue));
	end_step("first-queue", 1);
	CHECK(hsa_queue_create(gpu, QUEUE_PACKETS, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX, UINT32_MAX, &queue));
	end_step("next-queue", 1);

	hsa_signal_t signal;
	CHECK(hsa_signal_create(1, 0, NULL, &signal));
	end_step("first-signal", 1);
	for (int i = 0; i < REPEATS; i++)
		CHECK(hsa_signal_create(1, 0, NULL, &signal));
	end_step("each-signal", REPEATS);

	uint64_t kernel_object = load_kernel(gpu, argv[1]);
	sleep_ns(NS_PER_S); /* Tandem gives back the queue that loading took, which is no part of a dispatch */
	end_step("-", 1);
	dispatch(queue, kernel_object, signal);
	end_step("first-dispatch", 1);
	for (int i = 0; i < REPEATS; i++)
		dispatch(queue, kernel_object, signal);
	end_step("each-dispatch", REPEATS);
	return EXIT_SUCCESS;
}
