/* The start of every random program, both as OpenCL C and, after reference.h, as C. A program then names the vectors
 * that it uses, as in FOR_INTEGER_VECTOR(char, 4, s0123). */
#pragma OPENCL FP_CONTRACT OFF
#define HELPER static __attribute__((overloadable))

#ifdef __OPENCL_C_VERSION__
#if HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#define LOCAL local
#define REQUIRED_SIZE(x, y, z) __attribute__((reqd_work_group_size(x, y, z)))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define INTEGER_VECTOR_BUILTINS(E, N)
#define REAL_VECTOR_BUILTINS(E, N)
#endif

/* With this option, values pass through a sub-group function that leaves them as they are. */
#ifdef THROUGH_LANES
#define OWN(x) sub_group_shuffle(x, get_sub_group_local_id())
#else
#define OWN(x) (x)
#endif

/* The parts of the outputs, in words. */
#define COUNTER(number) ((global uint *)(outputs + (number)))
#define HASHES COUNTER_WORDS
#define RECORDS (HASHES + ITEMS)
#define CELLS(type) (RECORDS + 2 * ITEMS + (type) * 3 * 16 * ITEMS)

/* Ways to give each work-item its own of 2 * ITEMS cells. */
#define PLACE(way)                                                                                                     \
	((way) % 9 < 6    ? item                                                                                       \
	 : (way) % 9 == 6 ? ITEMS - 1 - item                                                                           \
	 : (way) % 9 == 7 ? item * 2 + 1                                                                               \
	                  : item * 37 % (2 * ITEMS))

#define WORD(index) ((global const uint *)inputs)[index]
#define ROW(T, number) ((global const T *)inputs + (number) * 37 % 900)
#define LOAD(T, index, otherwise)                                                                                      \
	((index) >= 0 && (index) < (int)(INPUT_BYTES / sizeof(T)) ? ((global const T *)inputs)[index] : (otherwise))
#define AS(T, vector) __builtin_convertvector(vector, T)

#define IN_GRID(dimension) ((int)get_global_id(dimension) - (int)get_global_offset(dimension))
#define ITEM_NUMBER                                                                                                    \
	((IN_GRID(2) * (int)get_global_size(!ALONG) + IN_GRID(!ALONG)) * (int)get_global_size(ALONG) + IN_GRID(ALONG))
#define GROUP_NUMBER ((get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0))
#define ENQUEUED_SIZE (get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2))

/* opaque() is a real call. A NaN's bits are not specified, so number() keeps them out of the results. */
#define FOR_ANY(T)                                                                                                     \
	HELPER __attribute__((noinline)) T opaque(T x)                                                                 \
	{                                                                                                              \
		volatile T kept = x;                                                                                   \
		return kept;                                                                                           \
	}                                                                                                              \
	HELPER T number(T x)                                                                                           \
	{                                                                                                              \
		return x != x ? (T)3 : x;                                                                              \
	}

#define DIVISIONS(T)                                                                                                   \
	HELPER T quotient(T a, T b)                                                                                    \
	{                                                                                                              \
		return a / ((b == (T)0) | (b == ~(T)0) ? (T)1 : b);                                                    \
	}                                                                                                              \
	HELPER T modulo(T a, T b)                                                                                      \
	{                                                                                                              \
		return a % ((b == (T)0) | (b == ~(T)0) ? (T)1 : b);                                                    \
	}

#define FOR_INTEGER(T)                                                                                                 \
	FOR_ANY(T)                                                                                                     \
	DIVISIONS(T)                                                                                                   \
	HELPER T to_##T(ulong bits)                                                                                    \
	{                                                                                                              \
		return (T)OWN(bits);                                                                                   \
	}                                                                                                              \
	HELPER uint hash_of(T x)                                                                                       \
	{                                                                                                              \
		return sizeof(T) == 8 ? (uint)x + (uint)((ulong)x >> 32) * 3 : OWN((uint)x);                           \
	}

#define FOR_REAL(T, Bits)                                                                                              \
	FOR_ANY(T)                                                                                                     \
	HELPER T to_##T(ulong bits)                                                                                    \
	{                                                                                                              \
		return bits & 6 ? (T)((char)(bits >> 3)) * (T)0.3f : number(__builtin_bit_cast(T, (Bits)(bits >> 3))); \
	}                                                                                                              \
	HELPER uint hash_of(T x)                                                                                       \
	{                                                                                                              \
		return hash_of(__builtin_bit_cast(Bits, number(x)));                                                   \
	}

#define STEPS                                                                                                          \
	((uint16){ 1, 0x9e3779b1, 0x85ebca6b, 3, 0xc2b2ae35, 0x27d4eb2f, 0x10001, 7, 0x165667b1, 0xd3a2646d,           \
	           0xfd7046c5, 0x101, 0xb55a4f09, 0x7feb352d, 0x846ca68b, 0xffffffff })

#define FOR_VECTOR(E, N, first_elements, scale)                                                                        \
	FOR_ANY(E##N)                                                                                                  \
	HELPER E##N to_##E##N(ulong bits)                                                                              \
	{                                                                                                              \
		return AS(E##N, AS(int##N, STEPS.first_elements *(uint)bits) >> 7) * (E)(scale);                       \
	}                                                                                                              \
	HELPER uint hash_of(E##N x)                                                                                    \
	{                                                                                                              \
		uint hash = 0;                                                                                         \
		for (int i = 0; i < N; i++)                                                                            \
			hash = hash * 5 + hash_of(x[i]);                                                               \
		return hash;                                                                                           \
	}

#define FOR_INTEGER_VECTOR(E, N, first_elements)                                                                       \
	INTEGER_VECTOR_BUILTINS(E, N)                                                                                  \
	FOR_VECTOR(E, N, first_elements, sizeof(E) == 8 ? 0x123456789 : 1)                                             \
	DIVISIONS(E##N)

#define FOR_REAL_VECTOR(E, N, first_elements)                                                                          \
	REAL_VECTOR_BUILTINS(E, N)                                                                                     \
	FOR_VECTOR(E, N, first_elements, 0.001f)

/* clang-format off */
FOR_INTEGER(uchar) FOR_INTEGER(ushort) FOR_INTEGER(uint) FOR_INTEGER(ulong)
FOR_INTEGER(char) FOR_INTEGER(short) FOR_INTEGER(int) FOR_INTEGER(long)
FOR_REAL(float, uint) FOR_REAL(double, ulong)
#if HALVES
FOR_REAL(half, ushort)
#endif

struct record { ulong wide; uint word; ushort narrow; uchar bytes[2]; };
/* clang-format on */

HELPER uint hash_of(struct record record)
{
	return hash_of(record.wide) + record.word * 5 + record.narrow * 7u + record.bytes[0] * 11u + record.bytes[1];
}

HELPER void stir(struct record *record, uint value)
{
	record->word += value;
	record->bytes[value & 1] ^= record->narrow++;
}

HELPER __attribute__((noinline)) struct record stirred(struct record record, uint value)
{
	stir(&record, value);
	return record;
}

HELPER uint dot_bytes(uint left, uint right)
{
	uchar4 a = __builtin_bit_cast(uchar4, left), b = __builtin_bit_cast(uchar4, right);
	return (uint)a.x * b.x + (uint)a.y * b.y + (uint)a.z * b.z + (uint)a.w * b.w;
}
