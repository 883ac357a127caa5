/* What all agents of the process have in common: memory that each of them can reach, and interrupts. KFD provides
 * these when it offers a GPU. Otherwise the host alone does. */
#pragma once

#include "runtime/core/agent.h"

#define DRIVER_MAX_GPUS 8

enum memory_kind {
	MEMORY_FINE,    /* coherent at all times, atomics included */
	MEMORY_KERNARG, /* fine, and uncached on the GPU: kernargs, signals */
	MEMORY_COARSE,  /* cached on the GPU, coherent at system fences */
	MEMORY_CODE,    /* the host writes it and a GPU executes it */
};

/* Through which a GPU wakes the host: the event_mailbox_ptr and event_id of the signals that share it. */
struct interrupt_line {
	uint64_t mailbox;
	uint32_t event_id;
};

struct driver;

/* Every slot is filled, but for two. Failures go through fail(). */
struct driver_ops {
	/* Whole zeroed pages, at one address for the host and every agent. */
	hsa_status_t (*allocate)(struct driver *driver, size_t bytes, enum memory_kind kind, void **out);
	/* The same, for memory that move() is likely to get. */
	hsa_status_t (*allocate_movable)(struct driver *driver, size_t bytes, enum memory_kind kind, void **out);
	/* Moves a whole allocation into a memory file, once. Its address stays, and a GPU's kernels may be using it. */
	hsa_status_t (*move)(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, int fd);
	void (*free)(struct driver *driver, void *address, size_t bytes);
	/* The same in steps, for pages that the caller provides. First come addresses that every agent can use, with
	 * nothing behind them. They start at *address if that is given and free. */
	hsa_status_t (*reserve)(struct driver *driver, size_t bytes, void **address);
	void (*unreserve)(struct driver *driver, void *address, size_t bytes);
	/* Lets the GPUs reach the pages that the caller has put at some of those addresses, and can write itself. */
	hsa_status_t (*map)(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, bool writable);
	void (*unmap)(struct driver *driver, void *address);
	/* Lets the GPUs reach the application's own memory, perhaps at another address. Ranges may overlap. */
	hsa_status_t (*lock)(struct driver *driver, void *host, size_t bytes, enum memory_kind kind, void **device);
	void (*unlock)(struct driver *driver, void *host, size_t bytes, void *device);
	/* Only with has_managed_memory: hsa_amd_svm_* on whole pages, with attributes that the core has checked. */
	hsa_status_t (*set_attributes)(struct driver *driver, void *start, size_t bytes,
	                               const hsa_amd_svm_attribute_pair_t *pairs, size_t count);
	hsa_status_t (*get_attribute)(struct driver *driver, void *start, size_t bytes,
	                              hsa_amd_svm_attribute_pair_t *pair);
	/* Counts the sleepers on a line. An interrupt that comes after the signal's value was last read, by a caller
	 * that reads it after watch_line(), reaches signal_line_fired(). A line with no watcher costs nothing. */
	void (*watch_line)(struct driver *driver, uint32_t line);
	void (*unwatch_line)(struct driver *driver, uint32_t line);
	/* Frees the driver and its agents, once every queue and allocation is gone. */
	void (*close)(struct driver *driver);
};

struct driver {
	const struct driver_ops *ops;
	uint64_t system_memory_bytes; /* the most that allocate() can give */
	uint64_t carve_out_bytes;     /* and this much more of MEMORY_COARSE */
	bool has_managed_memory;
	struct agent *gpus[DRIVER_MAX_GPUS];
	uint32_t gpu_count;
	const struct interrupt_line *lines;
	uint32_t line_count;
	char version[16];
};

/* On failure, which includes finding no GPU, tandem_last_error() says why and what the user can do. */
MUST_CHECK hsa_status_t kfd_driver_open(struct driver **out);
/* The same, but it leaves KFD free for another runtime. The result has only its GPUs, and they only their properties.
 */
MUST_CHECK hsa_status_t kfd_driver_preview(struct driver **out);
const char *kfd_thunk_version(void);

/* NULL unless the runtime is open in this process. */
struct driver *runtime_driver(void);

/* Hands a GPU memory fault or reset to the application's system event handlers, on another thread. */
void system_event_post(const hsa_amd_event_t *event);
