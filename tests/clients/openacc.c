/* GCC's OpenACC offload: an asynchronous loop, and a reduction over gangs, workers and lanes. With no global variable,
 * its table of them is an empty symbol outside the image. */
#include <openacc.h>
#include <stdio.h>

#define COUNT 4096

int main(void)
{
	static int odd[COUNT];
	int on_device = 0;
	long sum = 0;
#pragma acc parallel copyout(on_device)
	on_device = acc_on_device(acc_device_not_host);
#pragma acc data copyout(odd)
	{
#pragma acc parallel loop async(1)
		for (int i = 0; i < COUNT; i++)
			odd[i] = 2 * i + 1;
#pragma acc wait(1)
#pragma acc parallel loop gang worker vector reduction(+ : sum)
		for (int i = 0; i < COUNT; i++)
			sum += odd[i];
	}
	printf("%s %d %ld\n", on_device ? "device" : "host", odd[7], sum);
	return 0;
}
