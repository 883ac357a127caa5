/* A launch from the host that may enqueue kernels, with all its descendants. */
#pragma once

#include "clshim/program/module.h"
#include "clshim/scheduler/command.h"
#include "kernels/abi/device_enqueue.h"

/* For a command that is being made, and that takes up to `max_queues` device queues as arguments. */
cl_int family_create(cl_event command, const struct module *module, size_t max_queues, struct children **children,
                     struct outbox **outbox);

/* The command holds the queue. */
void family_add_queue(struct children *children, cl_command_queue queue);
