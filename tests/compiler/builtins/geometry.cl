/* Each takes a vector, and gives its direction and, twice, its length. */
#define DEFINE_KERNEL(T, N, first)                                                                                     \
	kernel void measure_##T##N(global T##4 * values)                                                               \
	{                                                                                                              \
		T##N vector = values[0].first;                                                                         \
		values[1].first = normalize(vector);                                                                   \
		values[2].x = length(vector);                                                                          \
		values[2].y = distance((T##N)0, vector);                                                               \
	}

#define DEFINE_KERNELS(T)                                                                                              \
	DEFINE_KERNEL(T, , x) DEFINE_KERNEL(T, 2, xy) DEFINE_KERNEL(T, 3, xyz) DEFINE_KERNEL(T, 4, xyzw)

DEFINE_KERNELS(float)
DEFINE_KERNELS(double)
