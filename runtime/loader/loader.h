/* Code objects and executables. The loader defines their hsa_* functions; this is what the core asks of it. */
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <stdatomic.h>

#include "util/source_line.h"

/* Enough of a kernel's name for a message. */
#define KERNEL_NAME_BYTES 256

/* Copies the name of the loaded kernel at `kernel_object`, and its descriptor's agent. False if there is none. */
bool loader_describe_kernel(uint64_t kernel_object, char *name, size_t name_capacity, hsa_agent_t *agent);

/* Writes FILE:LINE for an instruction of a loaded object that was built with -g. False for any other address. */
bool loader_find_line(uint64_t address, char place[SOURCE_LINE_BYTES]);

/* Counts the kernels that were unloaded. While it stands still, a kernel that was found is still there. */
extern _Atomic uint64_t loader_unloaded_kernels;

extern const hsa_ven_amd_loader_1_03_pfn_t loader_extension_table;

/* Destroys what the application left. Called after the queues are gone and before the driver closes. */
void loader_shut_down(void);
