/* The distribution's rocRAND library, whose kernels are built for gfx900, against its own generator on the host. */
#include <hip/hip_runtime.h>
#include <rocrand/rocrand.h>
#define FQUALIFIERS __forceinline__ __host__ __device__
#include <rocrand/rocrand_philox4x32_10.h>

#include <cstdio>
#include <vector>

int main()
{
	const size_t count = 10000;
	const unsigned long long seed = 42;
	std::vector<unsigned> numbers(count);
	unsigned *on_device;
	rocrand_generator generator;
	if (hipMalloc(&on_device, count * sizeof(unsigned)) ||
	    rocrand_create_generator(&generator, ROCRAND_RNG_PSEUDO_PHILOX4_32_10) || rocrand_set_seed(generator, seed) ||
	    rocrand_generate(generator, on_device, count) ||
	    hipMemcpy(numbers.data(), on_device, count * sizeof(unsigned), hipMemcpyDeviceToHost))
		return 1;

	rocrand_state_philox4x32_10 state;
	rocrand_init(seed, 0, 0, &state);
	size_t right = 0;
	for (unsigned number : numbers)
		right += number == rocrand(&state);
	printf("%zu numbers are right\n", right);
	return rocrand_destroy_generator(generator) || hipFree(on_device);
}
