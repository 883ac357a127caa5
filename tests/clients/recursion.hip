/* For plain clang, without HIP's headers. Its code object says that the kernel's stack has no known size. */
__attribute__((device, noinline)) int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

extern "C" __attribute__((global)) void recurse(int *numbers)
{
	unsigned item = __builtin_amdgcn_workitem_id_x();
	numbers[item] = fibonacci(numbers[item]);
}
