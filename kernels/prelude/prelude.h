/* Every program is compiled with this in front of it. */
#pragma clang system_header

/* Tells clang of the extensions that it does not know, so that it accepts their pragmas. */
__DECLARE_EXTENSIONS

/* Clang 22 crashes for the GPU where a queue is compared with the plain 0 that its own header has here. */
#ifdef __opencl_c_device_enqueue
#undef CLK_NULL_QUEUE
#define CLK_NULL_QUEUE (__builtin_astype(0UL, queue_t))
#endif

/* The rest is cl_tandem_signal. */

/* Adds to an HSA signal, and wakes the threads that wait for it. It has release order for all devices. */
void tandem_signal_add(ulong signal, long value);

/* Sets an HSA signal, and wakes the threads that wait for it. It has release order for all devices. */
void tandem_signal_store(ulong signal, long value);

/* Hints that the work-item is waiting, and may sleep for about this long. 0 only pauses. */
void tandem_sleep(uint ns);

/* Tells the watchdog that the kernel is meant to go on, which starts its time afresh. */
void tandem_keep_alive(void);

/* Fails the launch at once. Its message has the file, the line and `text`, which is a string literal. */
#define tandem_fail(text) __tandem_fail(__FILE__ ":" __tandem_quote(__LINE__) ": " text)

/* Fails the launch at once unless `condition` holds. Its message has the file, the line and the condition. */
#define tandem_assert(condition)                                                                                       \
	(__builtin_expect(!(condition), 0) ? tandem_fail("assertion failed: " #condition) : (void)0)

#define __tandem_fail(text) (__tandem_leave_last_words(text, sizeof(text) - 1), __builtin_trap())
#define __tandem_quote(number) __tandem_quote_as_is(number)
#define __tandem_quote_as_is(number) #number
void __tandem_leave_last_words(__constant char *text, ulong length);

#ifndef __AMDGCN__
/* For tandem/channel.h. The wait returns the nanoseconds that it took. */
uint __tandem_futex_wait(__global void *word, bool is_shared, uint seen, uint ns);
void __tandem_futex_wake(__global void *word, bool is_shared);
int __tandem_core(void);
#endif
