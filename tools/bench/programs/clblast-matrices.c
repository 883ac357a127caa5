/* CLBlast's two ways to multiply matrices: directly for small ones, and with padded copies for large ones. */
#include "tools/bench/programs/workload.h"

#include <clblast_c.h>

static void multiply(struct workload *workload, size_t side)
{
	size_t count = side * side;
	cl_mem a = random_floats(workload, count), b = random_floats(workload, count),
	       c = random_floats(workload, count);
	for (int i = 0; i < REPEATS; i++)
		MUST(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side, side, side, 1, a,
		                  0, side, b, 0, side, 0, c, 0, side, &workload->queue, NULL));
	write_floats(workload, c, count);
}

int main(void)
{
	struct workload workload = workload_open();
	multiply(&workload, 256);
	multiply(&workload, 1000);
}
