/* The checker as a layer of the ICD loader: each part replaces some entries of the dispatch table. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include "check/host/thread.h"
#include "util/table.h"

extern cl_icd_dispatch driver;

/* While the driver has the thread, what it does is not the application's. */
#define DRIVER(call)                                                                                                   \
	({                                                                                                             \
		inside_checker++;                                                                                      \
		__auto_type driver_result = driver.call;                                                               \
		inside_checker--;                                                                                      \
		driver_result;                                                                                         \
	})

/* Each wrapper is the entry's name with "wrap_" before it. */
#define WRAP(table, name) ((table)->name = wrap_##name)

void wrap_programs(cl_icd_dispatch *table);
void wrap_memory(cl_icd_dispatch *table);
void wrap_transfers(cl_icd_dispatch *table);
void wrap_images(cl_icd_dispatch *table);
void wrap_other_commands(cl_icd_dispatch *table);
void wrap_kernels(cl_icd_dispatch *table);
void wrap_queues(cl_icd_dispatch *table);
void wrap_extensions(cl_icd_dispatch *table);

/* A thread that the checker has not seen start counts as the first. */
static inline struct party *calling_party(void)
{
	return this_thread ? this_thread->party : &unseen_host;
}

/* What is kept for a handle starts with a table_link. */
static inline void *find_handle(const struct table *table, const void *handle)
{
	return table_find(table, (uintptr_t)handle);
}

/* programs.c */
bool kernel_is_checked(cl_kernel kernel);

/* hangs.c */
void monitor_start(void);
