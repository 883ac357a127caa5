/* Host and kernel take turns on a flag, through OpenCL. take_turns.c and spin_flag.cl are the two sides. */
#include "samples/sample_opencl.h"
#include "samples/take_turns.h"
#include "spin_flag.cl.h"

int main(int argc, char **argv)
{
	struct sample_arguments arguments = sample_parse(argc, argv, 0, 1, "[ROUNDS]\n\n" TAKE_TURNS_HELP);
	int rounds = arguments.operand_count ? sample_parse_count(arguments.operands[0], MAX_ROUNDS) : 0;
	struct sample sample = sample_open(sample_find_device(arguments.device), NULL, spin_flag_cl, "answer");
	struct exchange *exchange = sample_shared_memory(&sample, sizeof(*exchange));

	size_t one = 1;
	CHECK(clSetKernelArgSVMPointer(sample.kernel, 0, exchange));
	CHECK(clEnqueueNDRangeKernel(sample.queue, sample.kernel, 1, NULL, &one, &one, 0, NULL, NULL));
	CHECK(clFlush(sample.queue)); /* not clFinish: the kernel ends only when we tell it to */

	take_turns(exchange, rounds);

	CHECK(clFinish(sample.queue));
	clSVMFree(sample.context, exchange);
	sample_close(&sample);
	return 0;
}
