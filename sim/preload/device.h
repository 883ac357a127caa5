/* What the preloaded library asks of the device library, which it loads when a process first opens a device node.
 * Processes that never do so carry none of it, nor the runtime of a sanitizer that it was built with. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "sim/settings.h"

#define DEVICE_OPS_SYMBOL "tandem_sim_device"

enum device_node {
	DEVICE_NODE_KFD,
	DEVICE_NODE_RENDER,
	DEVICE_NODE_CARD, /* the render node of a discrete card */
	DEVICE_NODE_COUNT,
};

static inline const char *device_node_path(enum device_node node)
{
	static const char *const paths[] = { KFD_NODE, RENDER_NODE, CARD_RENDER_NODE };
	return paths[node];
}

/* Each int is a result or a negative errno. */
struct device_ops {
	bool (*start)(const char *session_folder);
	int (*open)(enum device_node node, int flags);
	bool (*owns)(int fd);
	/* The device number of the render node that `fd` is open on, or 0. */
	dev_t (*render_number)(int fd);
	int (*ioctl)(int fd, unsigned long request, void *argument);
	/* Replaces the anonymous mapping at `address`. */
	int (*mmap)(int fd, void *address, size_t bytes, int protection, uint64_t offset);
	/* This range of the CPU's address space is new. Whatever lay there went unseen. */
	void (*note_new_mapping)(void *address, size_t bytes);
	/* What lies in this range is about to go. If it is true, the GPU stands still until end_unmapping(), lest it
	 * find the pages again in the meantime. */
	bool (*begin_unmapping)(void *address, size_t bytes);
	void (*end_unmapping)(void);
};
