/* The host's own ways to synchronise and to sleep: POSIX's, C11's, and those under C++'s. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "check/host/thread.h"

// NOLINTBEGIN(bugprone-macro-parentheses)

/* A failed attempt acquires nothing. */
#define DEFINE_TAKE(name, parameters, arguments)                                                                       \
	EXPORTED int name parameters                                                                                   \
	{                                                                                                              \
		int result = NEXT(name) arguments;                                                                     \
		if (!result || result == EOWNERDEAD)                                                                   \
			thread_acquire(object);                                                                        \
		return result;                                                                                         \
	}

/* It may sleep for ever. `attempt` is the same without sleeping. */
#define DEFINE_AWAIT(name, attempt, Type)                                                                              \
	DEFINE_TAKE(attempt, (Type * object), (object))                                                                \
	EXPORTED int name(Type *object)                                                                                \
	{                                                                                                              \
		int error = errno, result = checked_thread() ? NEXT(attempt)(object) : -1;                             \
		errno = error;                                                                                         \
		if (result && result != EOWNERDEAD)                                                                    \
			result = WHILE_ASLEEP(name, object);                                                           \
		if (!result || result == EOWNERDEAD)                                                                   \
			thread_acquire(object);                                                                        \
		return result;                                                                                         \
	}

#define DEFINE_GIVE(name, Type)                                                                                        \
	EXPORTED int name(Type *object)                                                                                \
	{                                                                                                              \
		thread_release(object);                                                                                \
		return NEXT(name)(object);                                                                             \
	}

#define DEFINE_TIMED(prefix, suffix, Type)                                                                             \
	DEFINE_TAKE(prefix##timed##suffix, (Type * object, const struct timespec *end), (object, end))                 \
	DEFINE_TAKE(prefix##clock##suffix, (Type * object, clockid_t clock, const struct timespec *end),               \
	            (object, clock, end))

DEFINE_AWAIT(pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_t)
DEFINE_TIMED(pthread_mutex_, lock, pthread_mutex_t)
DEFINE_GIVE(pthread_mutex_unlock, pthread_mutex_t)

DEFINE_AWAIT(pthread_rwlock_rdlock, pthread_rwlock_tryrdlock, pthread_rwlock_t)
DEFINE_AWAIT(pthread_rwlock_wrlock, pthread_rwlock_trywrlock, pthread_rwlock_t)
DEFINE_TIMED(pthread_rwlock_, rdlock, pthread_rwlock_t)
DEFINE_TIMED(pthread_rwlock_, wrlock, pthread_rwlock_t)
DEFINE_GIVE(pthread_rwlock_unlock, pthread_rwlock_t)

DEFINE_AWAIT(pthread_spin_lock, pthread_spin_trylock, pthread_spinlock_t)
DEFINE_GIVE(pthread_spin_unlock, pthread_spinlock_t)

DEFINE_AWAIT(sem_wait, sem_trywait, sem_t)
DEFINE_TIMED(sem_, wait, sem_t)
DEFINE_GIVE(sem_post, sem_t)

DEFINE_AWAIT(mtx_lock, mtx_trylock, mtx_t)
DEFINE_TAKE(mtx_timedlock, (mtx_t * object, const struct timespec *end), (object, end))
DEFINE_GIVE(mtx_unlock, mtx_t)

#define DEFINE_CONDITION(name, parameters, call)                                                                       \
	EXPORTED int name parameters                                                                                   \
	{                                                                                                              \
		thread_release(mutex);                                                                                 \
		int result = call;                                                                                     \
		thread_acquire(mutex);                                                                                 \
		return result;                                                                                         \
	}

DEFINE_CONDITION(pthread_cond_wait, (pthread_cond_t * condition, pthread_mutex_t *mutex),
                 WHILE_ASLEEP(pthread_cond_wait, condition, mutex))
DEFINE_CONDITION(pthread_cond_timedwait,
                 (pthread_cond_t * condition, pthread_mutex_t *mutex, const struct timespec *end),
                 NEXT(pthread_cond_timedwait)(condition, mutex, end))
DEFINE_CONDITION(pthread_cond_clockwait,
                 (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock, const struct timespec *end),
                 NEXT(pthread_cond_clockwait)(condition, mutex, clock, end))
DEFINE_CONDITION(cnd_wait, (cnd_t * condition, mtx_t *mutex), WHILE_ASLEEP(cnd_wait, condition, mutex))
DEFINE_CONDITION(cnd_timedwait, (cnd_t * condition, mtx_t *mutex, const struct timespec *end),
                 NEXT(cnd_timedwait)(condition, mutex, end))
DEFINE_CONDITION(pthread_barrier_wait, (pthread_barrier_t * mutex), WHILE_ASLEEP(pthread_barrier_wait, mutex))

// NOLINTEND(bugprone-macro-parentheses)

static THREAD_LOCAL struct once {
	void (*function)(void);
	const void *key;
} once;

static void run_once(void)
{
	struct once mine = once;
	mine.function();
	thread_release(mine.key);
}

EXPORTED int pthread_once(pthread_once_t *flag, void (*function)(void))
{
	once = (struct once){ function, flag };
	int result = NEXT(pthread_once)(flag, run_once);
	thread_acquire(flag);
	return result;
}

EXPORTED void call_once(once_flag *flag, void (*function)(void))
{
	once = (struct once){ function, flag };
	NEXT(call_once)(flag, run_once);
	thread_acquire(flag);
}

#define SYSCALL_ARGUMENTS 6

/* This is how a channel's wait shows in a host that is not instrumented. Another process may end a shared one. */
static void note_timed_wait(bool is_private)
{
	uint32_t site = site_of_call(NULL);
	model_lock();
	changes += !is_private;
	thread_note_poll(this_thread, record_of(this_thread->party, site), 0, 0);
	model_unlock();
}

/* C++'s futures and atomic waits sleep through it. Their ordering comes from the atomics around it. */
EXPORTED long syscall(long number, ...)
{
	long a[SYSCALL_ARGUMENTS];
	va_list arguments;
	va_start(arguments, number);
	for (unsigned i = 0; i < SYSCALL_ARGUMENTS; i++)
		a[i] = va_arg(arguments, long);
	va_end(arguments);
	int operation = (int)a[1] & FUTEX_CMD_MASK;
	bool waits = number == SYS_futex && (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
	if (waits && a[3] && checked_thread() && has_monitor)
		note_timed_wait(a[1] & FUTEX_PRIVATE_FLAG);
	if (waits && !a[3])
		return WHILE_ASLEEP(syscall, number, a[0], a[1], a[2], a[3], a[4], a[5]);
	return NEXT(syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

/* A C++ function's static variable. The compiler's own acquire load of the guard pairs with these. */
int __cxa_guard_acquire(void *guard);
void __cxa_guard_release(void *guard);

/* libstdc++ may have come with a plug-in, where only that can see it. */
static void *in_cxx_library(const char *name)
{
	inside_checker++;
	void *function = find_next(name);
	if (!function)
		function = dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), name);
	inside_checker--;
	return function;
}

EXPORTED int __cxa_guard_acquire(void *guard)
{
	int must_initialise = ((__typeof__(&__cxa_guard_acquire))in_cxx_library(__func__))(guard);
	thread_acquire(guard);
	return must_initialise;
}

EXPORTED void __cxa_guard_release(void *guard)
{
	thread_release(guard);
	((__typeof__(&__cxa_guard_release))in_cxx_library(__func__))(guard);
}
