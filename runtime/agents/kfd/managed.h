/* KFD's SVM interface: the process's own pages, at the same addresses for the GPUs. KFD forgets a page's attributes
 * when it is unmapped. All ranges are whole pages. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* Lets every GPU reach the pages, and leaves their other attributes alone. */
hsa_status_t managed_share(const struct kfd *kfd, void *start, size_t bytes);

/* As in struct driver_ops. */
hsa_status_t managed_set_attributes(struct driver *driver, void *start, size_t bytes,
                                    const hsa_amd_svm_attribute_pair_t *pairs, size_t count);
hsa_status_t managed_get_attribute(struct driver *driver, void *start, size_t bytes,
                                   hsa_amd_svm_attribute_pair_t *pair);
