#pragma OPENCL EXTENSION cl_amd_printf : enable

kernel void say(int number, global volatile int *release)
{
	printf("number %d\n", number);
	while (!*release)
		;
}
