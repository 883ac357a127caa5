/* As much of OpenCL C as the random kernels use, in clang's C. This text is compiled when a test runs. */
#include <ucontext.h>
#include <unistd.h>

#define kernel
#define global
#define LOCAL static
#define REQUIRED_SIZE(x, y, z)
#define BUILTIN static __attribute__((overloadable))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef _Float16 half;
typedef __int128 wide;

/* clang-format off */
#define VECTOR(E, N) typedef E E##N __attribute__((ext_vector_type(N)));
#define VECTORS(E) VECTOR(E, 2) VECTOR(E, 3) VECTOR(E, 4) VECTOR(E, 8) VECTOR(E, 16)
VECTORS(uchar) VECTORS(char) VECTORS(ushort) VECTORS(short) VECTORS(uint) VECTORS(int) VECTORS(ulong) VECTORS(long)
VECTORS(half) VECTORS(float) VECTORS(double)

#define abs magnitude
#define INTEGER_BUILTINS(T, U, lowest, highest) \
	BUILTIN T saturate_##T(wide x) { return x < (lowest) ? (lowest) : x > (highest) ? (highest) : x; } \
	BUILTIN T convert_##T##_sat(double x) { return saturate_##T(x < -1e30 ? -1e30 : x > 1e30 ? 1e30 : x); } \
	BUILTIN T min(T a, T b) { return a < b ? a : b; } \
	BUILTIN T max(T a, T b) { return a > b ? a : b; } \
	BUILTIN T add_sat(T a, T b) { return saturate_##T((wide)a + b); } \
	BUILTIN T sub_sat(T a, T b) { return saturate_##T((wide)a - b); } \
	BUILTIN T mul_hi(T a, T b) { return (unsigned __int128)a * b >> sizeof(T) * 8; } \
	BUILTIN U abs_diff(T a, T b) { return a > b ? (wide)a - b : (wide)b - a; } \
	BUILTIN U magnitude(T a) { return abs_diff(a, (T)0); } \
	BUILTIN T hadd(T a, T b) { return ((wide)a + b) >> 1; } \
	BUILTIN T clz(T a) { return a ? __builtin_clzl((U)a) - (64 - sizeof(T) * 8) : sizeof(T) * 8; } \
	BUILTIN T popcount(T a) { return __builtin_popcountl((U)a); } \
	BUILTIN T bitselect(T a, T b, T c) { return (a & ~c) | (b & c); } \
	BUILTIN T rotate(T a, T b) \
	{ \
		unsigned __int128 shifted = (unsigned __int128)(U)a << (U)b % (sizeof(T) * 8); \
		return shifted | shifted >> sizeof(T) * 8; \
	}
BUILTIN int mad24(int a, int b, int c) { return a * b + c; }
INTEGER_BUILTINS(uchar, uchar, 0, 255)
INTEGER_BUILTINS(char, uchar, -128, 127)
INTEGER_BUILTINS(ushort, ushort, 0, 65535)
INTEGER_BUILTINS(short, ushort, -32768, 32767)
INTEGER_BUILTINS(uint, uint, 0, ~0u)
INTEGER_BUILTINS(int, uint, -__INT_MAX__ - 1, __INT_MAX__)
INTEGER_BUILTINS(ulong, ulong, 0, ~0ul)
INTEGER_BUILTINS(long, ulong, -__LONG_MAX__ - 1, __LONG_MAX__)

/* In double, these are exact for the narrower types, or are rounded harmlessly twice. */
#define UNARY(T, name) BUILTIN T name(T a) { return __builtin_##name(a); }
#define BINARY(T, name, B) BUILTIN T name(T a, B b) { return __builtin_##name(a, b); }
#define REAL_BUILTINS(T, fused) \
	UNARY(T, fabs) UNARY(T, floor) UNARY(T, ceil) UNARY(T, trunc) UNARY(T, rint) UNARY(T, sqrt) \
	BINARY(T, fmin, T) BINARY(T, fmax, T) BINARY(T, copysign, T) BINARY(T, ldexp, int) \
	BUILTIN T fma(T a, T b, T c) { return fused; }
REAL_BUILTINS(half, (double)a * (double)b + (double)c)
REAL_BUILTINS(float, __builtin_fmaf(a, b, c))
REAL_BUILTINS(double, __builtin_fma(a, b, c))

#define EACH(T, N, name, parameters, ...) \
	BUILTIN T name parameters { for (int i = 0; i < N; i++) a[i] = name(__VA_ARGS__); return a; }
#define EACH_1(T, N, name) EACH(T, N, name, (T a), a[i])
#define EACH_2(T, N, name) EACH(T, N, name, (T a, T b), a[i], b[i])
#define EACH_3(T, N, name) EACH(T, N, name, (T a, T b, T c), a[i], b[i], c[i])
#define INTEGER_VECTOR_BUILTINS(E, N) \
	EACH_1(E##N, N, clz) EACH_1(E##N, N, popcount) EACH_2(E##N, N, min) EACH_2(E##N, N, max) \
	EACH_2(E##N, N, add_sat) EACH_2(E##N, N, sub_sat) EACH_2(E##N, N, mul_hi) EACH_2(E##N, N, hadd) \
	EACH_2(E##N, N, rotate) EACH_3(E##N, N, bitselect) EACH_1(E##N, N, magnitude) EACH_2(E##N, N, abs_diff)
#define REAL_VECTOR_BUILTINS(E, N) \
	EACH_1(E##N, N, fabs) EACH_1(E##N, N, floor) EACH_1(E##N, N, ceil) EACH_1(E##N, N, trunc) EACH_1(E##N, N, rint) \
	EACH_1(E##N, N, sqrt) EACH_2(E##N, N, fmin) EACH_2(E##N, N, fmax) EACH_2(E##N, N, copysign) EACH_3(E##N, N, fma)

#define ATOMIC(T, name, new) BUILTIN T name(T *cell, T value) { T old = *cell; *cell = new; return old; }
ATOMIC(uint, atomic_add, old + value) ATOMIC(uint, atomic_sub, old - value) ATOMIC(uint, atomic_xor, old ^ value)
ATOMIC(uint, atomic_max, max(old, value)) ATOMIC(uint, atomic_xchg, value) ATOMIC(ulong, atom_add, old + value)
BUILTIN uint atomic_cmpxchg(uint *cell, uint expected, uint value)
{
	return atomic_xchg(cell, *cell == expected ? value : *cell);
}
/* clang-format on */

/* The groups run one after another. Their work-items are coroutines, which take turns from barrier to barrier. */
static struct launch {
	void (*function)(const ulong *inputs, ulong *outputs);
	ulong grid[3], group[3], offset[3];
} launch;

static struct work_item {
	ucontext_t context;
	int is_done;
	ulong offered;
	char stack[1 << 18];
} work_items[GROUP_SIZE];

static ucontext_t scheduler;
static ulong group_ids[3], current;
static const ulong *all_inputs;
static _Alignas(128) ulong all_outputs[OUTPUT_WORDS];

#define get_global_size(d) launch.grid[d]
#define get_global_offset(d) launch.offset[d]
#define get_enqueued_local_size(d) launch.group[d]
#define get_group_id(d) group_ids[d]
#define get_num_groups(d) ((launch.grid[d] + launch.group[d] - 1) / launch.group[d])
#define get_local_size(d) min(launch.group[d], launch.grid[d] - group_ids[d] * launch.group[d])
#define get_local_linear_id() current
#define get_global_id(d) (launch.offset[d] + place_in_grid(d))
#define get_global_linear_id()                                                                                         \
	((place_in_grid(2) * launch.grid[1] + place_in_grid(1)) * launch.grid[0] + place_in_grid(0))
#define ITEMS_IN_GROUP (get_local_size(0) * get_local_size(1) * get_local_size(2))
#define BARRIER() swapcontext(&work_items[current].context, &scheduler)

static ulong place_in_grid(int dimension)
{
	ulong rest = current;
	for (int d = 0; d < dimension; d++)
		rest /= get_local_size(d);
	return group_ids[dimension] * launch.group[dimension] + rest % get_local_size(dimension);
}

/* The sum or the maximum of what the work-items from `first` to before `end` offer. */
static ulong combine(ulong value, ulong first, ulong end, int is_sum)
{
	work_items[current].offered = value;
	BARRIER();
	ulong result = 0;
	for (ulong i = first; i < end; i++)
		result = is_sum ? result + work_items[i].offered : max(result, work_items[i].offered);
	BARRIER();
	return result;
}

#define work_group_scan_inclusive_add(value) combine(value, 0, current + 1, 1)
#define work_group_scan_exclusive_max(value) combine(value, 0, current, 0)
#define work_group_reduce_add(value) combine(value, 0, ITEMS_IN_GROUP, 1)
#define work_group_any(value) combine(value, 0, ITEMS_IN_GROUP, 0)

static ulong work_group_broadcast(ulong value, ulong x, ulong y, ulong z)
{
	ulong from = (z * get_local_size(1) + y) * get_local_size(0) + x;
	return combine(value, from, from + 1, 1);
}

static void run_work_item(void)
{
	launch.function(all_inputs, all_outputs);
	work_items[current].is_done = 1;
}

static void run_group(void)
{
	ulong count = ITEMS_IN_GROUP;
	for (struct work_item *item = work_items; item < work_items + count; item++) {
		getcontext(&item->context);
		item->context.uc_stack = (stack_t){ .ss_sp = item->stack, .ss_size = sizeof(item->stack) };
		item->context.uc_link = &scheduler;
		item->is_done = 0;
		makecontext(&item->context, run_work_item, 0);
	}
	for (ulong running = count; running;) {
		for (current = 0; current < count; current++) {
			if (work_items[current].is_done)
				continue;
			swapcontext(&scheduler, &work_items[current].context);
			running -= work_items[current].is_done;
		}
	}
}

/* Appends the outputs to standard output. Returns 0 on success. */
static int run_launch(const ulong *inputs, struct launch next)
{
	launch = next;
	all_inputs = inputs;
	__builtin_memset(all_outputs, 0, sizeof(all_outputs));
	for (group_ids[2] = 0; group_ids[2] < get_num_groups(2); group_ids[2]++)
		for (group_ids[1] = 0; group_ids[1] < get_num_groups(1); group_ids[1]++)
			for (group_ids[0] = 0; group_ids[0] < get_num_groups(0); group_ids[0]++)
				run_group();
	return write(STDOUT_FILENO, all_outputs, sizeof(all_outputs)) != sizeof(all_outputs);
}
