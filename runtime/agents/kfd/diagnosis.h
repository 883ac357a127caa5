/* Why there is no GPU, and what the user can do about it. Each function goes through fail(). */
#pragma once

#include "runtime/core/status.h"

#define KFD_PATH "/dev/kfd"
#define KFD_TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology"

#define no_gpu(...) fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, __VA_ARGS__)

/* Opening `path`, which is KFD's node or a render node, failed with `error`. */
hsa_status_t diagnose_device_node(const char *path, int error);

/* The same for the render node of a GPU that is not ours. */
hsa_status_t diagnose_other_render_node(const char *path, int error);

/* The thunk has failed to read the topology. */
hsa_status_t diagnose_unread_topology(void);

hsa_status_t diagnose_empty_topology(void);
hsa_status_t diagnose_foreign_chip(uint32_t target_version);
hsa_status_t diagnose_other_runtime(void);
