/* The OpenCL drivers to compare. */
#pragma once

#include <limits.h>

#include "util/opencl.h"

#define MAX_DRIVERS 8

struct driver {
	bool answered; /* it has a platform, if perhaps no such device */
	char library[PATH_MAX];
	char own_libraries[PATH_MAX]; /* the folder, for a peer that has brought its own; else empty */
	char name[OPENCL_NAME_BYTES]; /* of its platform */
	char version[OPENCL_NAME_BYTES];
	char device[OPENCL_NAME_BYTES];
};

/* Tandem comes first. */
struct drivers {
	struct driver list[MAX_DRIVERS];
	size_t count;
};

/* Finds Tandem and, if asked, the drivers that are registered with the system or were put in place by
 * scripts/install-peers. It leaves out those with no device of `type`, and fails if Tandem is one of them. */
bool drivers_find(struct drivers *drivers, cl_device_type type, bool with_peers);
