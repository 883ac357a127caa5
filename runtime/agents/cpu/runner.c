/* Running work-groups on one thread, and naming the cause when a kernel faults. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/agents/cpu/job.h"
#include "runtime/loader/loader.h"
#include "runtime/queues/queue.h"
#include "util/thread.h"

/* A claim takes this share of each core's remaining groups, so that runs are long at first and short at the end. */
#define CLAIMS_PER_CORE 3

#define NEAR_STACK_BYTES ((size_t)16 << 10)

/* The instruction that __builtin_trap() compiles to. */
static const uint8_t ud2[] = { 0x0f, 0x0b };

/* Between inaccessible pages, so that a kernel that overruns the segment faults. */
static void *map_segment(size_t bytes)
{
	size_t page = getpagesize();
	char *outer = mmap(NULL, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (outer == MAP_FAILED)
		return NULL;
	if (mprotect(outer + page, bytes, PROT_READ | PROT_WRITE) == 0)
		return outer + page;
	munmap(outer, bytes + 2 * page);
	return NULL;
}

static void unmap_segment(void *segment, size_t bytes)
{
	size_t page = getpagesize();
	if (segment)
		munmap((char *)segment - page, bytes + 2 * page);
}

static void *run_thread(void *argument)
{
	struct runner *runner = argument;
	struct guard_saved saved;
	guard_take(&runner->guard, &saved);
	runner->body(runner);
	guard_drop(&saved);
	return NULL;
}

static bool init(struct runner *runner, void (*body)(struct runner *runner))
{
	runner->body = body;
	runner->group_segment = map_segment(HOST_GROUP_SEGMENT_BYTES);
	return guard_init(&runner->guard) && runner->group_segment;
}

bool runner_init_with_stack(struct runner *runner, void (*body)(struct runner *runner))
{
	runner->stack = map_segment(GUARD_STACK_BYTES);
	if (init(runner, body) && runner->stack)
		return true;
	runner_finish(runner);
	return false;
}

hsa_status_t runner_start(struct runner *runner, const char *name, const cpu_set_t *cores,
                          void (*body)(struct runner *runner))
{
	int error = init(runner, body) ? thread_start(&runner->thread, name, GUARD_STACK_BYTES, run_thread, runner)
	                               : -ENOMEM;
	if (error) {
		runner_finish(runner);
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start a thread for kernels: %s",
		            strerror(-error));
	}
	/* It has inherited the cores of its creator, which the application may have pinned. */
	pthread_setaffinity_np(runner->thread, sizeof(*cores), cores);
	return HSA_STATUS_SUCCESS;
}

void runner_finish(struct runner *runner)
{
	unmap_segment(runner->stack, GUARD_STACK_BYTES);
	unmap_segment(runner->group_segment, HOST_GROUP_SEGMENT_BYTES);
	unmap_segment(runner->private_segment, runner->private_segment_bytes);
	guard_finish(&runner->guard);
}

static void notify_watches(void *signal)
{
	signal_notify_watches(signal);
}

void job_signal_changed(uint64_t handle)
{
	struct signal *signal = signal_slot((hsa_signal_t){ handle });
	if (!signal)
		return;
	/* The kernel's own store may have been weaker than signal.h asks for. */
	atomic_fetch_add(&signal->value, 0);
	if (atomic_load(&signal->watches))
		guard_call_out(notify_watches, signal);
}

static void fail_job(struct job *job, const struct fault *fault, uint32_t status, const char *what, const void *address)
{
	char name[KERNEL_NAME_BYTES] = "(unloaded)";
	hsa_agent_t agent;
	loader_describe_kernel(job->kernel_object, name, sizeof(name), &agent);
	char line[SOURCE_LINE_BYTES] = "";
	/* A breakpoint instruction is reported with the address after it. */
	loader_find_line((uintptr_t)fault->instruction - (fault->signal_number == SIGTRAP), line);
	queue_fail(job->owner, (hsa_status_t)status, "kernel '%s' %s %#zx%s%s", name, what, (size_t)address,
	           *line ? ", at " : "", line);
	atomic_store(&job->stop, true);
}

static void report_fault(struct job *job, const struct fault *fault)
{
	int number = fault->signal_number;
	if (fault->is_stack_overflow)
		fail_job(job, fault, HSA_STATUS_ERROR_MEMORY_FAULT, "overflowed its stack at", fault->address);
	else if (fault->lacks_address)
		fail_job(job, fault, HSA_STATUS_ERROR_MEMORY_FAULT,
		         "used an invalid or misaligned address, in the instruction at", fault->instruction);
	else if (number == SIGSEGV || number == SIGBUS)
		fail_job(job, fault, HSA_STATUS_ERROR_MEMORY_FAULT, "had a memory fault at address", fault->address);
	else if (number == SIGFPE)
		fail_job(job, fault, HSA_STATUS_ERROR_EXCEPTION, "had an arithmetic exception at", fault->instruction);
	else if (number == SIGTRAP || (number == SIGILL && !memcmp(fault->instruction, ud2, sizeof(ud2))))
		fail_job(job, fault, HSA_STATUS_ERROR_EXCEPTION, "trapped at", fault->instruction);
	else if (number == SIGILL)
		fail_job(job, fault, HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, "ran an illegal instruction at",
		         fault->instruction);
}

static bool grow_private_segment(struct runner *runner, struct job *job, size_t bytes)
{
	unmap_segment(runner->private_segment, runner->private_segment_bytes);
	runner->private_segment = map_segment(bytes);
	runner->private_segment_bytes = runner->private_segment ? bytes : 0;
	if (runner->private_segment)
		return true;
	queue_fail(job->owner, HSA_STATUS_ERROR_OUT_OF_RESOURCES, "there is no room for %u private bytes per work-item",
	           job->private_bytes);
	atomic_store(&job->stop, true);
	return false;
}

/* Groups are numbered with x running fastest. */
static void run_groups(const struct runner *runner, uint64_t first, uint64_t count)
{
	const struct job *job = runner->job;
	const struct host_kernel_descriptor *descriptor = (const void *)job->kernel_object;
	host_kernel_entry *entry = (host_kernel_entry *)(job->kernel_object + descriptor->entry_offset);
	struct host_launch launch = job->launch;
	launch.group_segment = runner->group_segment;
	launch.private_segment = runner->private_segment;

	const uint32_t *sides = launch.group_count;
	uint32_t x = 0, y = 0, z = 0;
	if (first) {
		uint64_t row = first / sides[0];
		x = first % sides[0];
		y = row % sides[1];
		z = row / sides[1];
	}
	while (count) {
		uint32_t in_row = MIN(count, sides[0] - x);
		entry(&launch, x, y, z, in_row);
		count -= in_row;
		x = 0;
		if (++y == sides[1]) {
			y = 0;
			z++;
		}
	}
}

static void run_all(void *argument)
{
	const struct runner *runner = argument;
	run_groups(runner, 0, atomic_load_explicit(&runner->job->group_count, memory_order_relaxed));
}

/* Relaxed: joining and leaving the job order the groups' memory. */
static bool claim(struct job *job, uint64_t *first, uint64_t *count)
{
	uint64_t total = atomic_load_explicit(&job->group_count, memory_order_relaxed);
	uint32_t parts = CLAIMS_PER_CORE * atomic_load_explicit(&job->core_count, memory_order_relaxed);
	*first = atomic_load_explicit(&job->next_group, memory_order_relaxed);
	do {
		uint64_t left = total - *first;
		if (!left)
			return false;
		*count = job->shortest_run ? MIN(MAX(left / parts, job->shortest_run), left) : 1;
	} while (!atomic_compare_exchange_weak_explicit(&job->next_group, first, *first + *count, memory_order_relaxed,
	                                                memory_order_relaxed));
	return true;
}

static void run_claimed(void *argument)
{
	struct runner *runner = argument;
	uint64_t first, count;
	while (claim(runner->job, &first, &count)) {
		run_groups(runner, first, count);
		runner->groups_run += count;
		if (runner->between_runs)
			runner->between_runs(runner);
	}
}

static void clear_pages(void *start, size_t bytes)
{
	if (bytes && madvise(start, bytes, MADV_DONTNEED)) /* the application may have locked all memory */
		memset(start, 0, bytes);
}

/* Without the sanitizer, which would move the array off the stack. */
__attribute__((noinline, no_sanitize("address"))) static void clear_near_stack(void)
{
	char near[NEAR_STACK_BYTES];
	explicit_bzero(near, sizeof(near));
}

static void *bottom_of_thread_stack(void)
{
	pthread_attr_t attributes;
	void *bottom = NULL;
	size_t bytes;
	if (!pthread_getattr_np(pthread_self(), &attributes)) {
		pthread_attr_getstack(&attributes, &bottom, &bytes);
		pthread_attr_destroy(&attributes);
	}
	return bottom;
}

/* All of it that lies below the caller. The near part holds the frames of these very calls, and so keeps its pages. */
static void clear_stack(const struct runner *runner)
{
	void *bottom = runner->stack ? runner->stack : bottom_of_thread_stack();
	uintptr_t end = align_up((uintptr_t)__builtin_frame_address(0) - NEAR_STACK_BYTES, getpagesize());
	if (bottom)
		clear_pages(bottom, end - (uintptr_t)bottom);
	clear_near_stack();
}

/* A runner serves every OpenCL context of the process, and a new one may have the stack of one that has ended. */
static void change_tenant(struct runner *runner, uint64_t tenant)
{
	clear_pages(runner->group_segment, HOST_GROUP_SEGMENT_BYTES);
	clear_pages(runner->private_segment, runner->private_segment_bytes);
	clear_stack(runner);
	runner->tenant = tenant;
}

static void run_guarded(struct runner *runner, struct job *job, void (*run)(void *argument))
{
	if (unlikely(job->tenant != runner->tenant))
		change_tenant(runner, job->tenant);
	size_t private_bytes = (size_t)job->private_bytes * HOST_PRIVATE_SEGMENT_ITEMS;
	if (unlikely(private_bytes > runner->private_segment_bytes) &&
	    !grow_private_segment(runner, job, private_bytes))
		return;
	runner->job = job;
	if (!guard_call(&runner->guard, &job->stop, run, runner))
		report_fault(job, &runner->guard.fault);
}

void runner_run_all(struct runner *runner, struct job *job)
{
	run_guarded(runner, job, run_all);
}

uint64_t runner_run_claimed(struct runner *runner, struct job *job)
{
	runner->groups_run = 0;
	run_guarded(runner, job, run_claimed);
	return runner->groups_run;
}
