/* Builds host code objects and calls their entries directly, with no runtime between. */
#pragma once

#include "kernels/abi/host_kernel.h"
#include "tests/compiler/support.h"

struct program {
	void *library;
	int fd;
};

/* Sizes of 0 count as 1. */
struct range {
	uint32_t grid[3], group[3];
	uint64_t offset[3];
};

struct program program_build(const char *source, const char *target, const char *options);
void program_free(struct program *program);

const struct host_kernel_descriptor *program_kernel(const struct program *program, const char *name);

/* `arguments` is a structure with the kernel's arguments as its members. */
void program_run(const struct program *program, const char *name, struct range range, const void *arguments,
                 size_t size);

/* For a kernel that takes only pointers and 64-bit integers. */
#define RUN(program, name, range, ...)                                                                                 \
	program_run(program, name, range, (const void *[]){ __VA_ARGS__ }, sizeof((const void *[]){ __VA_ARGS__ }))

/* The signal with which a kernel last called signal_changed. */
extern uint64_t last_changed_signal;
