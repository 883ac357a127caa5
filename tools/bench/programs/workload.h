/* What the programs that drive a C library share. */
#pragma once

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/random.h"

/* The benchmark tells a kernel's time from that of its code's generation by the launches after the first. */
#define REPEATS 5

#define MUST(call) must(call, #call)

static inline void must(int error, const char *call)
{
	if (!error)
		return;
	fprintf(stderr, "%s gave %d\n", call, error);
	exit(EXIT_FAILURE);
}

struct workload {
	cl_context context;
	cl_command_queue queue;
	struct random random;
};

static inline struct workload workload_open(void)
{
	cl_platform_id platform;
	cl_device_id device;
	cl_int error;
	MUST(clGetPlatformIDs(1, &platform, NULL));
	MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
	struct workload workload = { .context = clCreateContext(NULL, 1, &device, NULL, NULL, &error) };
	must(error, "clCreateContext");
	workload.queue = clCreateCommandQueueWithProperties(workload.context, device, NULL, &error);
	must(error, "clCreateCommandQueueWithProperties");
	return workload;
}

static inline float *map_floats(const struct workload *workload, cl_mem buffer, size_t count, cl_map_flags flags)
{
	cl_int error;
	float *floats = clEnqueueMapBuffer(workload->queue, buffer, CL_TRUE, flags, 0, count * sizeof(float), 0, NULL,
	                                   NULL, &error);
	must(error, "clEnqueueMapBuffer");
	return floats;
}

/* From -1 to 1. */
static inline cl_mem random_floats(struct workload *workload, size_t count)
{
	cl_int error;
	cl_mem buffer = clCreateBuffer(workload->context, CL_MEM_READ_WRITE, count * sizeof(float), NULL, &error);
	must(error, "clCreateBuffer");
	float *floats = map_floats(workload, buffer, count, CL_MAP_WRITE);
	for (size_t i = 0; i < count; i++)
		floats[i] = (float)random_below(&workload->random, 2001) / 1000 - 1;
	MUST(clEnqueueUnmapMemObject(workload->queue, buffer, floats, 0, NULL, NULL));
	return buffer;
}

static inline void write_floats(const struct workload *workload, cl_mem buffer, size_t count)
{
	float *floats = map_floats(workload, buffer, count, CL_MAP_READ);
	MUST(fwrite(floats, sizeof(float), count, stdout) != count);
	MUST(clEnqueueUnmapMemObject(workload->queue, buffer, floats, 0, NULL, NULL));
}
