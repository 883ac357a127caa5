#pragma once

#include "runtime/core/driver.h"

/* The driver of a process without a GPU: plain pages, and no interrupts. */
struct driver *host_driver_open(void);

/* As in struct driver_ops, for any driver whose agents can use all of the host's addresses. */
hsa_status_t host_reserve(struct driver *driver, size_t bytes, void **address);
void host_unreserve(struct driver *driver, void *address, size_t bytes);
hsa_status_t host_move(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, int fd);
