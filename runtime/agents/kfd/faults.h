/* What the GPU asks for and complains of, turned into scratch, failed queues and system events. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* Looks at each queue for a stall or an exception. It leaves requests for scratch to the next, which is a chore. */
void faults_serve_queues(struct gpu *gpu);
uint64_t faults_provide_scratch(struct gpu *gpu);

void faults_take_page_fault(struct kfd *kfd, const struct kfd_hsa_memory_exception_data *fault);
void faults_take_reset(struct gpu *gpu);

/* Fails with the cause if the process has lost the GPU. */
hsa_status_t faults_check_gpu(const struct gpu *gpu);
