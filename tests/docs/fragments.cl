/* Kernels around the manual's fragments. fragments.c has the host's side. */
#include <tandem/channel.h>

struct job {
	uint index, value;
};

kernel void take_jobs(global tandem_channel *channel, global uint *results)
{
#define work_on(job) (results[(job)->index] = (job)->value + 1)
#include "channels.1.opencl"
}

struct message {
	atomic_int flag;
	int data;
};

kernel void await_message(global struct message *shared, global int *seen, ulong limit)
{
	ulong polls = 0;
#define use(data) (*seen = (data))
#include "synchronisation.1.opencl"
}
