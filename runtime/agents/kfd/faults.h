/* What the GPU asks for and complains of, turned into scratch, failed queues and system events. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* Looks at each queue for a stall or an exception. */
void faults_serve_queues(struct gpu *gpu);

void faults_take_page_fault(struct kfd *kfd, const struct kfd_hsa_memory_exception_data *fault);

/* A `gpu_id` of 0 means that KFD does not say which GPU. */
void faults_take_reset(struct kfd *kfd, uint32_t gpu_id);

/* Fails with the cause if the process has lost the GPU. */
hsa_status_t faults_check_gpu(const struct gpu *gpu);
