/* The GPU's view of ordinary memory: SVM ranges, XNACK and the IOMMU. */
#pragma once

#include "sim/kfd/process.h"

int svm_ioctl(struct process *process, struct kfd_ioctl_svm_args *args);
int svm_set_xnack(struct process *process, struct kfd_ioctl_set_xnack_mode_args *args);

bool svm_overlaps(const struct process *process, uint64_t address, uint64_t bytes);
/* Whether the range may serve as a context-save area. */
bool svm_is_always_mapped(const struct process *process, uint64_t address, uint64_t bytes);
/* The CPU's pages of the range are gone, and their attributes with them. */
void svm_forget(struct process *process, uint64_t address, uint64_t bytes);

page_resolver svm_resolve;
