/* Waiting for any of some signals: a short spin, then sleep. */
#include <stdlib.h>

#include "runtime/core/alias.h"
#include "runtime/core/inquiry.h"
#include "runtime/core/runtime.h"
#include "runtime/signals/signal.h"
#include "runtime/signals/spin.h"
#include "runtime/trace/trace.h"

#define ACTIVE_SPIN_NS NS_PER_MS
#define TESTS_ON_STACK 16
#define LEAST_TIMEOUT_TO_HELP_NS NS_PER_S

static signal_helper *helper;

void signal_set_helper(signal_helper *help)
{
	helper = help;
}

static uint32_t find_ready(const struct wait *wait, int64_t *value)
{
	for (uint32_t i = 0; i < wait->count; i++) {
		const struct signal_test *test = &wait->tests[i];
		*value = atomic_load(&test->signal->value);
		if (signal_test_holds(test, *value))
			return i;
		if (*value < 0 && wait->ends_on_failure && signal_has_failed(test->signal))
			return i;
	}
	return WAIT_TIMED_OUT;
}

static uint32_t sleep_until_ready(const struct wait *wait, struct sleeper *sleeper, bool polls, uint64_t deadline_ns,
                                  int64_t *value)
{
	for (uint64_t poll_ns = FIRST_POLL_NS;; poll_ns = MIN(2 * poll_ns, LONGEST_POLL_NS)) {
		sleeper_arm(sleeper);
		uint32_t ready = find_ready(wait, value);
		uint64_t now = clock_now_ns();
		if (ready != WAIT_TIMED_OUT || now >= deadline_ns)
			return ready;
		sleeper_sleep(sleeper, polls ? MIN(now + poll_ns, deadline_ns) : deadline_ns);
	}
}

static uint32_t watch_and_sleep(const struct wait *wait, uint64_t deadline_ns, int64_t *value)
{
	inquiry_listen();
	struct sleeper sleeper = { .is_applications = wait->ends_on_failure, .thread = pthread_self() };
	struct watch few[TESTS_ON_STACK];
	struct watch *watches = wait->count <= TESTS_ON_STACK ? few : malloc(wait->count * sizeof(*watches));
	if (!watches)
		return sleep_until_ready(wait, &sleeper, true, deadline_ns, value);

	bool polls = wait->polls;
	for (uint32_t i = 0; i < wait->count; i++) {
		watches[i] = (struct watch){ .test = wait->tests[i], .sleeper = &sleeper };
		watch_add(&watches[i]);
		polls |= (atomic_load(&wait->tests[i].signal->flags) & SIGNAL_POLLED) != 0;
	}
	uint32_t ready = sleep_until_ready(wait, &sleeper, polls, deadline_ns, value);
	for (uint32_t i = 0; i < wait->count; i++)
		watch_remove(&watches[i]);
	if (watches != few)
		free(watches);
	return ready;
}

uint32_t signal_wait(const struct wait *wait, int64_t *value)
{
	uint32_t ready = find_ready(wait, value);
	if (ready != WAIT_TIMED_OUT || !wait->timeout_ns)
		return ready;

	uint64_t deadline_ns = wait->timeout_ns == UINT64_MAX ? NO_DEADLINE : deadline_after_ns(wait->timeout_ns);
	struct spin spin = { .budget_ns = MIN(wait->spin_ns, wait->timeout_ns) };
	while (spin.budget_ns && spin_again(&spin))
		if ((ready = find_ready(wait, value)) != WAIT_TIMED_OUT)
			return ready;
	return watch_and_sleep(wait, deadline_ns, value);
}

/* An active waiter also sees the stores of a kernel that raises no interrupt, as it would by spinning for ever. */
static struct wait application_wait(const struct signal_test *tests, uint32_t count, uint64_t timeout_ns,
                                    hsa_wait_state_t hint)
{
	bool active = hint == HSA_WAIT_STATE_ACTIVE;
	return (struct wait){
		.tests = tests,
		.count = count,
		.timeout_ns = timeout_ns,
		.spin_ns = active ? ACTIVE_SPIN_NS : SPIN_NS,
		.polls = active,
		.ends_on_failure = true,
	};
}

static uint32_t traced_wait(const struct wait *wait, int64_t *value)
{
	struct span *span =
	        unlikely(tracing) && wait->timeout_ns ? trace_wait(signal_layout(wait->tests[0].signal)) : NULL;
	uint32_t ready = signal_wait(wait, value);
	if (span)
		trace_end(span, ready == WAIT_TIMED_OUT ? NULL : signal_layout(wait->tests[ready].signal));
	return ready;
}

__attribute__((noinline)) static int64_t wait_for_one(struct signal_test test, uint64_t timeout_ns,
                                                      hsa_wait_state_t hint)
{
	int64_t value;
	if (timeout_ns >= LEAST_TIMEOUT_TO_HELP_NS && likely(!tracing) && helper(&test, &value))
		return value;
	struct wait wait = application_wait(&test, 1, timeout_ns, hint);
	traced_wait(&wait, &value);
	return value;
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t handle, hsa_signal_condition_t condition,
                                             hsa_signal_value_t operand, uint64_t timeout_ns, hsa_wait_state_t hint)
{
	if (!handle.handle || runtime_is_forked())
		return hsa_signal_load_scacquire(handle);
	struct signal_test test = { (struct signal *)handle.handle, condition, operand };
	int64_t value = atomic_load(&test.signal->value);
	return signal_test_holds(&test, value) && likely(!tracing) ? value : wait_for_one(test, timeout_ns, hint);
}
ALIAS(hsa_signal_wait_relaxed, hsa_signal_wait_scacquire);
ALIAS(hsa_signal_wait_acquire, hsa_signal_wait_scacquire);

static bool make_tests(struct signal_test *tests, uint32_t count, const hsa_signal_t *signals,
                       const hsa_signal_condition_t *conditions, const hsa_signal_value_t *operands)
{
	for (uint32_t i = 0; i < count; i++) {
		tests[i] = (struct signal_test){ signal_slot(signals[i]), conditions[i], operands[i] };
		if (!tests[i].signal) {
			fail_signal(signals[i]);
			return false;
		}
	}
	return true;
}

/* It has no status to return, so a refusal looks like a timeout but for tandem_last_error(). */
uint32_t hsa_amd_signal_wait_any(uint32_t count, hsa_signal_t *signals, hsa_signal_condition_t *conditions,
                                 hsa_signal_value_t *operands, uint64_t timeout_ns, hsa_wait_state_t hint,
                                 hsa_signal_value_t *satisfying_value)
{
	if (!runtime_is_open()) {
		fail_closed();
		return WAIT_TIMED_OUT;
	}
	if (!count || !signals || !conditions || !operands) {
		fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a wait needs a signal, with its condition and operand");
		return WAIT_TIMED_OUT;
	}
	struct signal_test few[TESTS_ON_STACK];
	struct signal_test *tests = count <= TESTS_ON_STACK ? few : malloc(count * sizeof(*tests));
	if (!tests) {
		fail_no_memory("a wait");
		return WAIT_TIMED_OUT;
	}
	uint32_t ready = WAIT_TIMED_OUT;
	int64_t value = 0;
	if (make_tests(tests, count, signals, conditions, operands)) {
		struct wait wait = application_wait(tests, count, timeout_ns, hint);
		/* Whoever blocks on several signals is a background thread, and should leave the cores to others. */
		if (hint != HSA_WAIT_STATE_ACTIVE)
			wait.spin_ns = 0;
		ready = traced_wait(&wait, &value);
	}
	if (tests != few)
		free(tests);
	if (ready != WAIT_TIMED_OUT && satisfying_value)
		*satisfying_value = value;
	return ready;
}
