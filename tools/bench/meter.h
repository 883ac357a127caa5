/* What the meter, an OpenCL layer, tells the benchmark of a program's builds and launches. */
#pragma once

#include <stdint.h>

/* Where it appends its readings, and the cl_device_type that the program gets, whatever it asks for. */
#define METER_FILE_VARIABLE "TANDEM_METER_FILE"
#define METER_DEVICE_VARIABLE "TANDEM_METER_DEVICE"

/* A driver may generate code at the first launch of each of these. Zeros stand for a call that builds. */
struct launch_kind {
	uint64_t program, global_size[3], local_size[3];
	char kernel[64];
};

struct reading {
	struct launch_kind kind;
	uint64_t start_ns, end_ns;
	int64_t error;
};
