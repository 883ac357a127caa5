/* The start of every random program, both as OpenCL C and, after reference.h, as C. */
#pragma OPENCL FP_CONTRACT OFF
#define HELPER static __attribute__((overloadable))

/* opaque() is a real call. */
#define FOR_ANY(T)                                                                                                     \
	HELPER __attribute__((noinline)) T opaque(T x)                                                                 \
	{                                                                                                              \
		volatile T kept = x;                                                                                   \
		return kept;                                                                                           \
	}

#define FOR_INTEGER(T)                                                                                                 \
	FOR_ANY(T)                                                                                                     \
	HELPER T to_##T(ulong bits)                                                                                    \
	{                                                                                                              \
		return (T)bits;                                                                                        \
	}                                                                                                              \
	HELPER ulong hash_of(T x)                                                                                      \
	{                                                                                                              \
		return (ulong)x;                                                                                       \
	}                                                                                                              \
	HELPER T quotient(T a, T b)                                                                                    \
	{                                                                                                              \
		return a / (b == 0 || b == (T) - 1 ? (T)1 : b);                                                        \
	}                                                                                                              \
	HELPER T modulo(T a, T b)                                                                                      \
	{                                                                                                              \
		return a % (b == 0 || b == (T) - 1 ? (T)1 : b);                                                        \
	}

/* A NaN's bits are not specified, so number() keeps them out of the results. */
#define FOR_REAL(T, Bits)                                                                                              \
	FOR_ANY(T)                                                                                                     \
	HELPER T number(T x)                                                                                           \
	{                                                                                                              \
		return x != x ? (T)1.5f : x;                                                                           \
	}                                                                                                              \
	HELPER T to_##T(ulong bits)                                                                                    \
	{                                                                                                              \
		return bits & 6 ? (T)((char)(bits >> 3)) * (T)0.3f : number(__builtin_bit_cast(T, (Bits)(bits >> 3))); \
	}                                                                                                              \
	HELPER ulong hash_of(T x)                                                                                      \
	{                                                                                                              \
		return __builtin_bit_cast(Bits, number(x));                                                            \
	}

#define FOR_PACKED_INTEGER(T)                                                                                          \
	FOR_ANY(T)                                                                                                     \
	HELPER T to_##T(ulong bits)                                                                                    \
	{                                                                                                              \
		return __builtin_bit_cast(T, (uint)bits);                                                              \
	}                                                                                                              \
	HELPER ulong hash_of(T x)                                                                                      \
	{                                                                                                              \
		return __builtin_bit_cast(uint, x);                                                                    \
	}

/* clang-format off */
FOR_INTEGER(uchar) FOR_INTEGER(ushort) FOR_INTEGER(uint) FOR_INTEGER(ulong)
FOR_INTEGER(char) FOR_INTEGER(short) FOR_INTEGER(int) FOR_INTEGER(long)
FOR_REAL(float, uint) FOR_REAL(double, ulong)
FOR_PACKED_INTEGER(ushort2) FOR_PACKED_INTEGER(uchar4)

#if HALVES
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
FOR_REAL(half, ushort) FOR_ANY(half2)

HELPER half2 to_half2(ulong bits)
{
	return (half2){ to_half(bits), to_half(bits >> 20) };
}
/* clang-format on */

HELPER ulong hash_of(half2 x)
{
	return hash_of(x.x) | hash_of(x.y) << 16;
}
#endif

HELPER uint dot_bytes(uchar4 a, uchar4 b)
{
	return (uint)a.x * b.x + (uint)a.y * b.y + (uint)a.z * b.z + (uint)a.w * b.w;
}

#ifdef __OPENCL_C_VERSION__
/* Gives each work-item the value of another. */
HELPER ulong exchange(local ulong *shared, ulong value, uint from)
{
	shared[get_local_id(0)] = value;
	barrier(CLK_LOCAL_MEM_FENCE);
	ulong taken = shared[from % GROUP_SIZE];
	barrier(CLK_LOCAL_MEM_FENCE);
	return taken;
}
#endif
