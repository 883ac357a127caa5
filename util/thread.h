/* Starting threads inside someone else's process, and putting them to sleep. */
#pragma once

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>

/* Starts a named thread that takes none of the application's asynchronous signals, and has the default
 * floating-point environment. Returns 0 or a negative errno. A `stack_bytes` of 0 asks for the default. */
int thread_start(pthread_t *thread, const char *name, size_t stack_bytes, void *(*run)(void *), void *argument);

/* Gives the caller the signal mask of such a thread. */
void thread_block_signals(sigset_t *previous);

#define THREAD_TITLE_BYTES 32

/* Writes "ID (NAME)" of a living thread, with the id that ps and gdb show. */
void thread_title(pthread_t thread, char title[THREAD_TITLE_BYTES]);

/* Sleeps while *word is `seen`, until `deadline_ns` at the latest. It may return early: check again. */
void futex_wait(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_ns);
void futex_wake(_Atomic uint32_t *word, int sleeper_count);

static inline void cpu_relax(void)
{
	__builtin_ia32_pause();
}
