/* The driver and device under test. */
#pragma once

#include <jansson.h>

#include "util/opencl.h"

#define SUBJECT_TEXT_BYTES 8192
#define SUBJECT_REASON_BYTES 512

struct subject {
	/* What was asked for. */
	const char *platform; /* NULL for Tandem */
	cl_device_type type;

	/* What subject_examine() finds. */
	bool found, is_gpu;
	unsigned met_needs;
	const char *language; /* the -cl-std option for kernels with C11 atomics, or "" */
	char platform_name[OPENCL_NAME_BYTES], device_name[OPENCL_NAME_BYTES];
	char no_gpu_reason[SUBJECT_REASON_BYTES]; /* on Tandem; empty if there is a GPU */
	char text[SUBJECT_TEXT_BYTES];            /* JSON with the versions of everything; if it was not found, why */
};

/* Both load the driver, which the process that forks the scenarios must never do. */
cl_device_id subject_find_device(const struct subject *subject);
void subject_examine(struct subject *subject);

/* For a report: the versions of everything, or an empty object until the subject has been found. */
json_t *subject_machine(const struct subject *subject);
