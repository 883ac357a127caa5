/* As much of OpenCL C as the random kernels use, in clang's C. This text is compiled when a test runs. */
#include <stdlib.h>
#include <string.h>

#define kernel
#define global
#define local
#define BUILTIN static __attribute__((overloadable))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;
typedef _Float16 half;
typedef ushort ushort2 __attribute__((ext_vector_type(2)));
typedef uchar uchar4 __attribute__((ext_vector_type(4)));
typedef half half2 __attribute__((ext_vector_type(2)));
typedef __int128 wide;

/* clang-format off */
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
INTEGER_BUILTINS(uchar, uchar, 0, 255)
INTEGER_BUILTINS(char, uchar, -128, 127)
INTEGER_BUILTINS(ushort, ushort, 0, 65535)
INTEGER_BUILTINS(short, ushort, -32768, 32767)
INTEGER_BUILTINS(uint, uint, 0, ~0u)
INTEGER_BUILTINS(int, uint, -__INT_MAX__ - 1, __INT_MAX__)
INTEGER_BUILTINS(ulong, ulong, 0, ~0ul)
INTEGER_BUILTINS(long, ulong, -__LONG_MAX__ - 1, __LONG_MAX__)
#define abs magnitude

BUILTIN half fused(half a, half b, half c) { return (half)((double)a * (double)b + (double)c); }
BUILTIN half2 fused(half2 a, half2 b, half2 c) { return (half2){ fused(a.x, b.x, c.x), fused(a.y, b.y, c.y) }; }
BUILTIN float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
BUILTIN double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
#define fma fused
/* clang-format on */

/* In double, these are exact for the narrower types, or are rounded harmlessly twice. */
#define IN_DOUBLE(function, x, ...) ((__typeof__(x))__builtin_##function(x, ##__VA_ARGS__))
#define fabs(x) IN_DOUBLE(fabs, x)
#define floor(x) IN_DOUBLE(floor, x)
#define ceil(x) IN_DOUBLE(ceil, x)
#define trunc(x) IN_DOUBLE(trunc, x)
#define rint(x) IN_DOUBLE(rint, x)
#define sqrt(x) IN_DOUBLE(sqrt, x)
#define fmin(x, y) IN_DOUBLE(fmin, x, y)
#define fmax(x, y) IN_DOUBLE(fmax, x, y)
#define copysign(x, y) IN_DOUBLE(copysign, x, y)
#define ldexp(x, y) IN_DOUBLE(ldexp, x, y)

#define atomic_add(counter, value) (*(counter) += (value))
#define atomic_sub(counter, value) (*(counter) -= (value))
#define atomic_xor(counter, value) (*(counter) ^= (value))
#define atomic_max(counter, value) (*(counter) = max(*(counter), value))

static uint current_item;
#define get_global_id(dimension) current_item
#define get_group_id(dimension) (current_item / GROUP_SIZE)

/* Work-items run one after another, so an exchange cannot wait. Instead the whole launch is repeated, and each pass
 * settles one more exchange. */
static ulong (*offered)[ITEMS];
static uint exchanges_seen, exchanges_done;

static ulong exchange(ulong *shared, ulong value, uint from)
{
	if (exchanges_done == exchanges_seen) {
		offered = realloc(offered, ++exchanges_seen * sizeof(*offered));
		memset(offered[exchanges_done], 0, sizeof(*offered));
	}
	ulong *values = offered[exchanges_done++];
	values[current_item] = value;
	return values[get_group_id(0) * GROUP_SIZE + from % GROUP_SIZE];
}

void run_reference(void (*function)(const ulong *, ulong *), const ulong *inputs, ulong *outputs, size_t output_words)
{
	exchanges_seen = 0;
	for (uint pass = 0; pass <= exchanges_seen; pass++) {
		memset(outputs, 0, output_words * sizeof(*outputs));
		for (current_item = 0; current_item < ITEMS; current_item++) {
			exchanges_done = 0;
			function(inputs, outputs);
		}
	}
	free(offered);
	offered = NULL;
}
