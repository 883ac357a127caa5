/* GCC's OpenMP offload: a global variable, recursion, printf, teams and a reduction. */
#include <omp.h>
#include <stdio.h>

#define COUNT 4096

#pragma omp declare target
int scale = 3;

static int fibonacci(int n)
{
	return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
#pragma omp end declare target

int main(void)
{
	static int odd[COUNT];
	long sum = 0;
	scale = 2;
#pragma omp target update to(scale)
#pragma omp target
	printf("%s %d\n", omp_is_initial_device() ? "host" : "device", fibonacci(10));
#pragma omp target teams distribute parallel for simd map(from : odd)
	for (int i = 0; i < COUNT; i++)
		odd[i] = scale * i + 1;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : odd)
	for (int i = 0; i < COUNT; i++)
		sum += odd[i];
	printf("%d %ld\n", odd[7], sum);
	return 0;
}
