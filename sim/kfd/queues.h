/* The driver's side of queues: what it checks before it hands one to the GPU. */
#pragma once

#include "sim/kfd/process.h"

int queues_create(struct process *process, struct kfd_ioctl_create_queue_args *args);
int queues_destroy(struct process *process, uint32_t id);
int queues_update(struct process *process, const struct kfd_ioctl_update_queue_args *args);
int queues_set_cu_mask(struct process *process, const struct kfd_ioctl_set_cu_mask_args *args);
int queues_set_gws(struct process *process, struct kfd_ioctl_alloc_queue_gws_args *args);
