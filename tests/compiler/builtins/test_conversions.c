/* Every convert_ function, and the loads and stores of halves, against the host's own rounding. */
#include <CL/cl_half.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#include "tests/compiler/builtins/elementwise.h"
#include "tests/support/opencl.h"

#define HALF_MAGNITUDE 0x7fff
#define HALF_INFINITY 0x7c00

static const struct rounding {
	const char *suffix;
	int to_real;
	long double (*to_integer)(long double value);
	cl_half_rounding_mode to_half;
} roundings[] = {
	{ "", FE_TONEAREST, truncl, CL_HALF_RTE },      { "_rte", FE_TONEAREST, roundevenl, CL_HALF_RTE },
	{ "_rtz", FE_TOWARDZERO, truncl, CL_HALF_RTZ }, { "_rtp", FE_UPWARD, ceill, CL_HALF_RTP },
	{ "_rtn", FE_DOWNWARD, floorl, CL_HALF_RTN },
};

static bool is_right_real(const struct call *call, const struct sample *sample)
{
	const struct rounding *rounding = call->detail;
	/* Volatile, so that the conversion stays between the two calls. */
	volatile long double value = sample->x;
	fesetround(rounding->to_real);
	value = round_to(call->r, value);
	fesetround(FE_TONEAREST);
	return is_same(sample->r, value) || may_flush(FLOAT, sample->x);
}

static bool is_right_saturated(const struct call *call, const struct sample *sample)
{
	const struct rounding *rounding = call->detail;
	long double value = isnan(sample->x) ? 0 : rounding->to_integer(sample->x);
	return sample->r == fminl(fmaxl(value, lowest(call->r)), highest(call->r)) || may_flush(call->x, sample->x);
}

static bool is_right_unsaturated(const struct call *call, const struct sample *sample)
{
	if (!is_real(call->x))
		return sample->r == wrap(call->r, (uint64_t)(__int128)sample->x);
	const struct rounding *rounding = call->detail;
	long double value = rounding->to_integer(sample->x);
	return !(value >= lowest(call->r) && value <= highest(call->r)) || is_right_saturated(call, sample);
}

static struct call conversion(enum type from, enum type to, bool saturates, const struct rounding *rounding)
{
	struct call call = { .x = from, .r = to, .detail = rounding };
	call.is_right = is_real(to) ? is_right_real : saturates ? is_right_saturated : is_right_unsaturated;
	snprintf(call.statement, sizeof(call.statement), "r = W(convert_%s, %s%s)(x)", type_name(to),
	         saturates ? "_sat" : "", rounding->suffix);
	return call;
}

static void conversions_round_and_saturate(void **state)
{
	(void)state;
	static struct call calls[ARRAY_SIZE(roundings) * DOUBLE * DOUBLE * 2];
	size_t count = 0;
	for (enum type from = CHAR; from <= DOUBLE; from++) {
		for (enum type to = CHAR; to <= DOUBLE; to++) {
			/* Between integers there is nothing to round, so one suffix will do. */
			bool is_exact = !is_real(from) && !is_real(to);
			for (size_t i = 0; i < ARRAY_SIZE(roundings); i++) {
				if (is_exact && i != (from + to) % ARRAY_SIZE(roundings))
					continue;
				calls[count++] = conversion(from, to, false, &roundings[i]);
				if (!is_real(to))
					calls[count++] = conversion(from, to, true, &roundings[i]);
			}
		}
	}
	check_calls(calls, count);
}

static bool is_right_half(const struct call *call, const struct sample *sample)
{
	const struct rounding *rounding = call->detail;
	if (isnan(sample->x))
		return ((cl_half)sample->r & HALF_MAGNITUDE) > HALF_INFINITY;
	return sample->r == cl_half_from_double((double)sample->x, rounding->to_half) || may_flush(call->x, sample->x);
}

static bool is_right_from_half(const struct call *call, const struct sample *sample)
{
	(void)call;
	return is_same(sample->r, cl_half_to_float((cl_half)sample->x));
}

static void halves_are_rounded_as_asked(void **state)
{
	(void)state;
	struct call calls[1 + ARRAY_SIZE(roundings) * 2] = {
		{ "r = W(vload_half, )(0, (half *)&x)", .x = USHORT, .r = FLOAT, .is_right = is_right_from_half },
	};
	struct call *call = calls + 1;
	for (enum type from = FLOAT; from <= DOUBLE; from++) {
		for (size_t i = 0; i < ARRAY_SIZE(roundings); i++, call++) {
			*call = (struct call){
				.x = from, .r = USHORT, .is_right = is_right_half, .detail = &roundings[i]
			};
			snprintf(call->statement, sizeof(call->statement), "W(vstore_half, %s)(x, 0, (half *)&r)",
			         roundings[i].suffix);
		}
	}
	check_calls_at_every_width(calls, ARRAY_SIZE(calls));
}

int main(int argc, char **argv)
{
	elementwise_configure(argc, argv);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(conversions_round_and_saturate),
		cmocka_unit_test(halves_are_rounded_as_asked),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
