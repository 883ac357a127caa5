/* What kernels need of the runtime. */
#include "support.hip"

#include <hip/hip_cooperative_groups.h>

__global__ void count_atomically(int *device_wide, int *system_wide)
{
	__shared__ int in_group;
	if (threadIdx.x == 0)
		in_group = 0;
	__syncthreads();
	atomicAdd(&in_group, 1);
	atomicMax(&device_wide[1], global_id());
	atomicAdd_system(system_wide, 2);
	__syncthreads();
	if (threadIdx.x == 0)
		atomicAdd(&device_wide[0], in_group);
}

static void atomics_count_at_every_scope(void **)
{
	int *numbers = new_numbers(), *pinned;
	assert_ok(hipHostMalloc(&pinned, sizeof(int), hipHostMallocCoherent));
	*pinned = 0;
	count_atomically<<<COUNT / GROUP, GROUP>>>(numbers, pinned);
	for (int i = 0; i < 1000; i++)
		__atomic_fetch_add(pinned, 1, __ATOMIC_RELAXED);
	assert_true(download(numbers, 2) == std::vector<int>({ COUNT, COUNT - 1 }));
	assert_int_equal(*pinned, 2 * COUNT + 1000);
}

__global__ void greet(int wanted)
{
	if (threadIdx.x % 32 == 0)
		printf("%s %d of %.1f\n", "item", global_id(), 0.5 + wanted);
	assert(wanted == 7);
}

static int greet_as_role(int wanted)
{
	greet<<<2, GROUP>>>(wanted);
	return hipDeviceSynchronize() != hipSuccess;
}

static void kernels_print(void **)
{
	int socket, status;
	pid_t child = start_role("print", &socket);
	std::string output = finish_role(child, socket, &status);
	assert_contains(output, "item 0 of 7.5\n");
	assert_contains(output, "item 96 of 7.5\n");
	assert_int_equal(output.size(), 4 * strlen("item 96 of 7.5\n") - 1);
	assert_int_equal(status, 0);
}

/* HIP ends the process. */
static void a_failed_assertion_is_reported(void **)
{
	int socket, status;
	pid_t child = start_role("assert", &socket);
	std::string output = finish_role(child, socket, &status);
	assert_contains(output, "Device-side assertion `wanted == 7' failed");
	assert_false(status == 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM));
}

__global__ void keep_on_heap(int **blocks)
{
	blocks[threadIdx.x] = (int *)malloc((threadIdx.x + 1) * 100);
	*blocks[threadIdx.x] = 5 * threadIdx.x;
}

__global__ void take_from_heap(int **blocks, int *numbers)
{
	numbers[threadIdx.x] = *blocks[threadIdx.x];
	free(blocks[threadIdx.x]);
}

static void kernels_allocate(void **)
{
	int **blocks = (int **)new_numbers(), *numbers = new_numbers();
	keep_on_heap<<<1, 3>>>(blocks);
	take_from_heap<<<1, 3>>>(blocks, numbers);
	assert_true(download(numbers, 4) == std::vector<int>({ 0, 5, 10, 3 }));
}

__device__ __noinline__ int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recurse(int *numbers)
{
	numbers[threadIdx.x] = fibonacci(numbers[threadIdx.x]);
}

static void kernels_recurse(void **)
{
	int *numbers = new_numbers();
	recurse<<<1, 9>>>(numbers);
	assert_true(download(numbers, 9) == std::vector<int>({ 0, 1, 1, 2, 3, 5, 8, 13, 21 }));
}

__global__ void reverse_grid(int *numbers)
{
	int mirrored = numbers[gridDim.x * blockDim.x - 1 - global_id()];
	cooperative_groups::this_grid().sync();
	numbers[global_id()] = mirrored;
}

static void a_cooperative_grid_meets(void **)
{
	int *numbers = new_numbers(), is_offered;
	void *arguments[] = { &numbers };
	assert_ok(hipDeviceGetAttribute(&is_offered, hipDeviceAttributeCooperativeLaunch, 0));
	assert_true(is_offered);
	assert_ok(hipLaunchCooperativeKernel((void *)reverse_grid, COUNT / GROUP, GROUP, arguments, 0, nullptr));
	std::vector<int> reversed = download(numbers);
	for (int i = 0; i < COUNT; i++)
		assert_int_equal(reversed[i], COUNT - 1 - i);
}

static void a_module_is_loaded_twice(void **)
{
	int *numbers = new_numbers();
	for (int digit = 4; digit <= 5; digit++) {
		hipModule_t module;
		hipFunction_t kernel;
		hipDeviceptr_t variable;
		size_t bytes;
		void *arguments[] = { &numbers };
		assert_ok(hipModuleLoad(&module, (std::string(program_path) + ".module").c_str()));
		assert_ok(hipModuleGetFunction(&kernel, module, "append_own_digit"));
		assert_ok(hipModuleGetGlobal(&variable, &bytes, module, "own_digit"));
		assert_int_equal(bytes, sizeof(digit));
		assert_int_equal(download((int *)variable, 1)[0], 8);
		assert_ok(hipMemcpyHtoD(variable, &digit, bytes));
		assert_ok(hipModuleLaunchKernel(kernel, 1, 1, 1, COUNT, 1, 1, 0, nullptr, arguments, nullptr));
		assert_ok(hipDeviceSynchronize());
		assert_ok(hipModuleUnload(module));
	}
	assert_appended(numbers, "45");
}
