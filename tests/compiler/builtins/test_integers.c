/* The integer functions against arithmetic of 128 bits. */
#include <stdio.h>

#include "tests/compiler/builtins/elementwise.h"
#include "tests/support/opencl.h"

typedef __int128 wide;
typedef unsigned __int128 unsigned_wide;

static wide saturate(enum type type, wide value)
{
	return MIN(MAX(value, (wide)lowest(type)), (wide)highest(type));
}

static uint64_t bits_of(enum type type, wide value)
{
	return (uint64_t)value & UINT64_MAX >> (64 - type_bits(type));
}

/* Only the product of two ulongs needs the highest bit. */
static wide high_half(enum type type, wide x, wide y)
{
	return type == ULONG ? (wide)((unsigned_wide)x * (unsigned_wide)y >> 64) : x * y >> type_bits(type);
}

static wide saturated_product_sum(enum type type, wide x, wide y, wide z)
{
	return type == ULONG && high_half(type, x, y) ? UINT64_MAX : saturate(type, x * y + z);
}

static wide rotated(enum type type, wide x, wide y)
{
	unsigned count = bits_of(type, y) % type_bits(type);
	return (wide)((unsigned_wide)bits_of(type, x) << count |
	              (unsigned_wide)bits_of(type, x) >> (type_bits(type) - count));
}

static wide low_24(enum type type, wide value)
{
	return (wide)wrap(type, (uint64_t)value << 8) >> 8;
}

/* X(name, number of operands, call, value). The value is cut to the operands' type t. */
// clang-format off
#define FUNCTIONS(X) \
	X(abs, 1, "abs(x)", MAX(x, -x)) \
	X(abs_diff, 2, "abs_diff(x, y)", MAX(x - y, y - x)) \
	X(add_sat, 2, "add_sat(x, y)", saturate(t, x + y)) \
	X(sub_sat, 2, "sub_sat(x, y)", saturate(t, x - y)) \
	X(hadd, 2, "hadd(x, y)", (x + y) >> 1) \
	X(rhadd, 2, "rhadd(x, y)", (x + y + 1) >> 1) \
	X(clamp, 3, "clamp(x, min(y, z), max(y, z))", MIN(MAX(x, MIN(y, z)), MAX(y, z))) \
	X(clz, 1, "clz(x)", x ? __builtin_clzll(bits_of(t, x)) + type_bits(t) - 64 : type_bits(t)) \
	X(popcount, 1, "popcount(x)", __builtin_popcountll(bits_of(t, x))) \
	X(mul_hi, 2, "mul_hi(x, y)", high_half(t, x, y)) \
	X(mad_hi, 3, "mad_hi(x, y, z)", high_half(t, x, y) + z) \
	X(mad_sat, 3, "mad_sat(x, y, z)", saturated_product_sum(t, x, y, z)) \
	X(mul24, 2, "mul24(x << 8 >> 8, y << 8 >> 8)", low_24(t, x) * low_24(t, y)) \
	X(mad24, 3, "mad24(x << 8 >> 8, y << 8 >> 8, z)", low_24(t, x) * low_24(t, y) + z) \
	X(rotate, 2, "rotate(x, y)", rotated(t, x, y)) \
	X(ctz, 1, "ctz(x)", x ? (unsigned)__builtin_ctzll(bits_of(t, x)) : type_bits(t))
// clang-format on

#define DEFINE_REFERENCE(name, operand_count, call, value)                                                             \
	static wide expect_##name(enum type t, wide x, wide y, wide z)                                                 \
	{                                                                                                              \
		(void)t, (void)y, (void)z;                                                                             \
		return value;                                                                                          \
	}
FUNCTIONS(DEFINE_REFERENCE)

#define AS_ROW(name, operand_count, call, value) { operand_count, call, expect_##name },
static const struct function {
	int operand_count;
	const char *call;
	wide (*expect)(enum type t, wide x, wide y, wide z);
} functions[] = { FUNCTIONS(AS_ROW) };

static bool is_right(const struct call *call, const struct sample *sample)
{
	const struct function *function = call->detail;
	wide expected = function->expect(call->x, (wide)sample->x, (wide)sample->y, (wide)sample->z);
	wide limit = ((wide)1 << (type_bits(call->x) - 1)) - 1;
	wide of_positives =
	        function->expect(call->x, (wide)sample->x & limit, (wide)sample->y & limit, (wide)sample->z & limit);
	return sample->r == wrap(call->r, (uint64_t)expected) &&
	       sample->s == 2 * ((expected & (limit + 1)) != 0) + ((of_positives & (limit + 1)) != 0);
}

/* The optimiser folds the highest bit of a result if it believes that nothing overflows. So s has that of r, and that
 * of a call whose operands are known to be positive. */
static void write_statement(struct call *call, const struct function *function)
{
	snprintf(call->statement, sizeof(call->statement),
	         "r = W(as_%1$s, )(%2$s); s = r >> %3$u & (%1$s)1; s += s; %1$s m = (1UL << %3$u) - 1; x &= m; %4$s "
	         "%5$s "
	         "s += W(as_%1$s, )(%2$s) >> %3$u & (%1$s)1",
	         type_name(call->x), function->call, type_bits(call->x) - 1, call->y ? "y &= m;" : "",
	         call->z ? "z &= m;" : "");
}

static void integer_functions_are_right(void **state)
{
	(void)state;
	struct call calls[ARRAY_SIZE(functions) * ULONG], *call = calls;
	for (const struct function *function = functions; function < functions + ARRAY_SIZE(functions); function++) {
		for (enum type type = CHAR; type <= ULONG; type++) {
			if (strstr(function->call, "24") && type_bits(type) != 32)
				continue;
			*call = (struct call){
				.x = type,
				.y = function->operand_count > 1 ? type : NONE,
				.z = function->operand_count > 2 ? type : NONE,
				.r = type,
				.s = type,
				.is_right = is_right,
				.detail = function,
			};
			write_statement(call++, function);
		}
	}
	check_calls(calls, call - calls);
}

int main(int argc, char **argv)
{
	elementwise_configure(argc, argv);
	const struct CMUnitTest tests[] = { cmocka_unit_test(integer_functions_are_right) };
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
