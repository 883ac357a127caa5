/* CLBlast's routines for vectors, and for a matrix with a vector. */
#include "tools/bench/programs/workload.h"

#include <clblast_c.h>

#define SIDE ((size_t)2048)
#define COUNT (SIDE * SIDE)

int main(void)
{
	struct workload workload = workload_open();
	cl_command_queue *queue = &workload.queue;
	cl_mem x = random_floats(&workload, COUNT), y = random_floats(&workload, COUNT);
	cl_mem sums = random_floats(&workload, 2), products = random_floats(&workload, 2 * SIDE);
	for (int i = 0; i < REPEATS; i++) {
		MUST(CLBlastSaxpy(COUNT, 0.5F, x, 0, 1, y, 0, 1, queue, NULL));
		MUST(CLBlastSdot(COUNT, sums, 0, x, 0, 1, y, 0, 1, queue, NULL));
		MUST(CLBlastSnrm2(COUNT, sums, 1, x, 0, 1, queue, NULL));
		MUST(CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeNo, SIDE, SIDE, 1, y, 0, SIDE, x, 0, 1, 0,
		                  products, 0, 1, queue, NULL));
		MUST(CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeYes, SIDE, SIDE, 1, y, 0, SIDE, x, 0, 1, 0,
		                  products, SIDE, 1, queue, NULL));
		MUST(CLBlastSger(CLBlastLayoutRowMajor, SIDE, SIDE, 1, x, 0, 1, x, SIDE, 1, y, 0, SIDE, queue, NULL));
	}
	write_floats(&workload, y, COUNT);
	write_floats(&workload, sums, 2);
	write_floats(&workload, products, 2 * SIDE);
}
