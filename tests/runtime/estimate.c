/* When the CPU agent shares a dispatch, against made-up machines. */
#include "runtime/agents/cpu/estimate.h"
#include "tests/support/test.h"

#define DISPATCHES 1000
#define ITEMS 4096

/* Returns how many of a stream of dispatches were shared. */
static unsigned run_stream(struct estimate *estimate, float alone_us, float shared_us)
{
	unsigned shared_count = 0;
	for (unsigned i = 0; i < DISPATCHES; i++) {
		bool shares = estimate_favours_sharing(estimate, ITEMS, true);
		float elapsed_ns = (shares ? shared_us : alone_us) * NS_PER_US;
		float cores = shares ? 2 : 1;
		estimate_learn(estimate, &(struct outcome){ ITEMS, cores * elapsed_ns, elapsed_ns, shares });
		shared_count += shares;
	}
	return shared_count;
}

static void long_work_is_always_shared(void **state)
{
	(void)state;
	assert_int_equal(run_stream(&(struct estimate){ 0 }, 2000, 1900), DISPATCHES);
}

static void tiny_work_stays_alone_however_slow_it_looks_when_shared(void **state)
{
	(void)state;
	assert_in_range(run_stream(&(struct estimate){ 0 }, 1, 20), 1, DISPATCHES / 20);
}

static void short_work_is_shared_while_that_pays(void **state)
{
	(void)state;
	struct estimate estimate = { 0 };
	assert_in_range(run_stream(&estimate, 40, 22), DISPATCHES * 9 / 10, DISPATCHES);
	assert_in_range(run_stream(&estimate, 40, 60), 1, DISPATCHES / 20);
	assert_in_range(run_stream(&estimate, 40, 22), DISPATCHES * 8 / 10, DISPATCHES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(long_work_is_always_shared),
		cmocka_unit_test(tiny_work_stays_alone_however_slow_it_looks_when_shared),
		cmocka_unit_test(short_work_is_shared_while_that_pays),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
