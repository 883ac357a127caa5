/* The application's threads. Those of the driver are not the checker's business, but while they run a callback. */
#pragma once

#include "check/model/lock.h"
#include "check/model/shadow.h"

#define EXPORTED __attribute__((visibility("default")))
#define CALLER ((uintptr_t)__builtin_return_address(0))
#define KEPT_CALLS 64
/* What lies this near above a thread's newest frame is taken to be its own variables. */
#define NEAR_STACK_BYTES ((size_t)1 << 20)

/* What a thread sleeps in. */
struct wait {
	bool sleeps;
	uint32_t site;
	struct command *command; /* that it waits for, or NULL */
};

struct host_thread {
	struct party own, *party;      /* threads whose ways of synchronising are not seen share one */
	struct list link;              /* while it runs the application's code */
	bool is_shared, is_in_command; /* a native kernel */
	struct wait wait;
	uint64_t accesses, polls;
	struct record poll; /* the last */
	uintptr_t polled;
	uint64_t polled_value, poll_changes, polls_in_a_row;
	/* A loop of plain reads polls if each round reads the same places, and writes only its own variables. */
	uint64_t trail, last_trail;
	struct record last_read;
	uint64_t accesses_at_read;
	clockid_t cpu_clock;
	struct {
		uint64_t accesses, polls, cpu_ns;
		unsigned quiet_ticks;
		bool spins;
	} seen; /* by the monitor */
	unsigned depth;
	uintptr_t calls[KEPT_CALLS]; /* a ring */
};

extern THREAD_LOCAL struct host_thread *this_thread;
extern struct list host_threads;
/* Once a kernel has a pointer to the application's own memory, it may reach any of it. */
extern bool watches_everything;
/* Only a process that uses OpenCL is watched for hangs. */
extern bool has_monitor;

/* NULL where the checker takes no notice. */
static inline struct host_thread *checked_thread(void)
{
	return inside_checker ? NULL : this_thread;
}

/* The caller of these holds the lock. */
struct host_thread *thread_create(struct host_thread *parent, bool shares_party);
void thread_free(struct host_thread *thread);
/* The site of an instrumented access, from the calls that the compiler has told of. */
uint32_t site_of_access(const struct host_thread *thread, uintptr_t caller, enum operation operation, uint8_t flags);
void thread_note_poll(struct host_thread *thread, struct record poll, uintptr_t address, uint64_t value);

/* These take the lock themselves. */
void thread_enter(struct host_thread *thread);
uint32_t site_of_call(const char *name);
void thread_set_wait(struct wait wait);
void thread_access(uintptr_t caller, const void *address, size_t bytes, enum operation operation, uint8_t flags);
void thread_release(const volatile void *key);
void thread_acquire(const volatile void *key);

/* Around the application's code when the driver calls it. It knows `known`. The lock is held before the first and after
 * the second, and not between them. */
struct callback {
	struct host_thread *outer;
	unsigned inside_checker;
};

struct callback callback_begin(struct clock *known);
struct party *callback_end(struct callback callback);

static inline bool is_on_own_stack(uintptr_t address)
{
	return address - (uintptr_t)__builtin_frame_address(0) < NEAR_STACK_BYTES;
}

static inline void note_access(uintptr_t caller, const volatile void *address, size_t bytes, enum operation operation,
                               uint8_t flags)
{
	struct host_thread *thread = checked_thread();
	if (!thread || !host_is_seen || !bytes)
		return;
	thread->accesses++;
	thread->trail += operation == OPERATION_READ || is_on_own_stack((uintptr_t)address) ? (uintptr_t)address
	                                                                                    : thread->accesses;
	if (watches_everything || shadow_is_watched((uintptr_t)address) ||
	    shadow_is_watched((uintptr_t)address + bytes - 1))
		thread_access(caller, (const void *)address, bytes, operation, flags);
}

/* The definition that the checker's own stands in front of. */
void *find_next(const char *name);
#define NEXT(name)                                                                                                     \
	({                                                                                                             \
		static void *_Atomic next;                                                                             \
		(__typeof__(&(name)))(next ? next : (next = find_next(#name)));                                        \
	})

/* Calls it, and lets the monitor know meanwhile that the thread sleeps until another acts. */
#define WHILE_ASLEEP(name, ...)                                                                                        \
	({                                                                                                             \
		bool is_noted = checked_thread() && has_monitor;                                                       \
		if (checked_thread())                                                                                  \
			thread_set_wait((struct wait){ .site = is_noted ? site_of_call(#name) : 0, .sleeps = true });  \
		__auto_type outcome = NEXT(name)(__VA_ARGS__);                                                         \
		if (checked_thread())                                                                                  \
			thread_set_wait((struct wait){ 0 });                                                           \
		outcome;                                                                                               \
	})
