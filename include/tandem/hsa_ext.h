/* Tandem's HSA extension: the causes of failures, and what a language runtime must know of agents and kernels.
 *
 * A program linked against libtandem calls these functions directly. Any other gets those of tandem_ext_1_pfn_t from
 * hsa_system_get_major_extension_table(HSA_EXTENSION_TANDEM, 1, ...). Structures and tables grow only at their ends. */
#ifndef TANDEM_HSA_EXT_H
#define TANDEM_HSA_EXT_H

#include <hsa/hsa.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HSA_EXTENSION_TANDEM 0x3f0

/* For hsa_system_get_info(). The strings last until the runtime shuts down. */
typedef enum {
	/* const char *: why there is no GPU agent and what to do about it, or NULL if there is one. */
	TANDEM_SYSTEM_INFO_NO_GPU_REASON = 0x7a00,
	/* const char *: the version of KFD's interface, such as "1.17", or NULL where KFD is not in use. */
	TANDEM_SYSTEM_INFO_DRIVER_VERSION = 0x7a01,
	/* const char *: the version of libhsakmt. */
	TANDEM_SYSTEM_INFO_THUNK_VERSION = 0x7a02,
} tandem_system_info_t;

/* For hsa_agent_get_info(). */
typedef enum {
	/* char[64]: what `tandem cc --target` takes for this agent: "host", or a chip such as "gfx90c". */
	TANDEM_AGENT_INFO_COMPILER_TARGET = 0x7a00,
	/* bool: kernels may use any pointer of the process, not just the runtime's allocations. */
	TANDEM_AGENT_INFO_SYSTEM_SHARING = 0x7a01,
	/* uint32_t: up to this many work-groups of one dispatch all make progress, so they may wait for each other. */
	TANDEM_AGENT_INFO_CONCURRENT_GROUPS = 0x7a02,
	/* bool: a kernel that never ends can be stopped without resetting the device. */
	TANDEM_AGENT_INFO_CAN_STOP_KERNELS = 0x7a03,
	/* uint32_t: the version of the packet processor's firmware, 0 for the CPU agent. */
	TANDEM_AGENT_INFO_FIRMWARE_VERSION = 0x7a04,
	/* uint32_t: how many queues the GPU runs at once, for all processes together. Any more take turns. 0 for the
	 * CPU agent, whose queues are threads. */
	TANDEM_AGENT_INFO_HARDWARE_QUEUES = 0x7a05,
	/* bool: SYSTEM_SHARING is false, and would be true in a process started with HSA_XNACK=1. */
	TANDEM_AGENT_INFO_SHARING_ON_REQUEST = 0x7a06,
	/* tandem_save_area_t */
	TANDEM_AGENT_INFO_SAVE_AREA = 0x7a07,
	/* uint32_t: the size of the agent's group segment. */
	TANDEM_AGENT_INFO_GROUP_SEGMENT_BYTES = 0x7a08,
	/* uint64_t: the size of the largest pool of memory that the agent can use. */
	TANDEM_AGENT_INFO_MEMORY_BYTES = 0x7a09,
} tandem_agent_info_t;

/* On the CPU agent, `reserved2` of a kernel dispatch packet may hold a number for the kernel's tenant, such as an
 * OpenCL context. A kernel never finds in its group or private memory what one with another number has left there. */

/* Whether the driver accepts as much room as a GPU needs to save all its waves. */
typedef enum {
	TANDEM_SAVE_AREA_ENOUGH,
	TANDEM_SAVE_AREA_UNTRIED, /* the first queue will show */
	TANDEM_SAVE_AREA_TOO_SMALL,
} tandem_save_area_t;

/* The `.value_kind` of code-object metadata. */
typedef enum {
	TANDEM_ARG_BY_VALUE,
	TANDEM_ARG_GLOBAL_BUFFER,
	TANDEM_ARG_DYNAMIC_SHARED_POINTER, /* holds an offset into the group segment */
	TANDEM_ARG_SAMPLER,
	TANDEM_ARG_IMAGE,
	TANDEM_ARG_PIPE,
	TANDEM_ARG_QUEUE,
	TANDEM_ARG_HIDDEN, /* filled by the launcher; `value_kind` says with what */
} tandem_arg_kind_t;

/* Strings are as in the metadata, and NULL where it has none. */
typedef struct {
	tandem_arg_kind_t kind;
	uint32_t offset, size; /* in the kernarg segment */
	uint32_t pointee_align;
	const char *value_kind; /* "by_value", "hidden_block_count_x", ... */
	const char *name, *type_name;
	const char *address_space; /* "global", "constant", "local", ... */
	const char *access;        /* "read_only", "write_only" or "read_write" */
	bool is_const, is_restrict, is_volatile, is_pipe;
} tandem_kernel_arg_t;

typedef struct {
	const char *name;                /* without ".kd" */
	const tandem_kernel_arg_t *args; /* explicit ones first */
	uint32_t arg_count;
	uint32_t max_group_size;
	uint32_t required_group_size[3], group_size_hint[3]; /* zeros if not given */
	const char *vec_type_hint;
	uint32_t wavefront_size;
	bool needs_uniform_groups;
	uint32_t stack_bytes;     /* on the CPU agent: a work-item's variables that are not in the private segment */
	bool prefers_tall_groups; /* on the CPU agent: any group will do, and a long second side is fastest */
} tandem_kernel_info_t;

/* Returns why this thread's latest failed call failed, as a sentence. Empty if none has. */
const char *tandem_last_error(void);

/* Returns why `queue` stopped, as a sentence that lasts as long as the queue, or NULL while it works. */
const char *tandem_queue_error(const hsa_queue_t *queue);

/* Gives the metadata of a kernel. It lasts as long as the executable. */
hsa_status_t tandem_kernel_get_info(hsa_executable_symbol_t kernel, const tandem_kernel_info_t **info);

/* Maps the first `bytes` of a memory file, such as memfd_create() or shm_open() gives, as fine-grained memory with
 * atomics, at one address for the host and every agent. `bytes` is a whole number of pages. Any process that maps the
 * file shares the memory, with or without a runtime. hsa_amd_memory_pool_free() unmaps it. The descriptor stays the
 * caller's, who may close it at once. The file must not shrink, which F_SEAL_SHRINK makes sure of. */
hsa_status_t tandem_memory_map_file(int fd, size_t bytes, void **address);

/* Takes back a queue's submitted packets from index `from` on. It is for the only producer of a queue of the CPU agent,
 * and spares the packet at the read index, which may be running. The write index then tells where the queue ends. Those
 * packets never run, and their signals stay as they are. */
hsa_status_t tandem_queue_withdraw(hsa_queue_t *queue, uint64_t from);

/* Lets a layer above the runtime, such as an OpenCL driver, add lines of its own to the answer to `tandem waits`. The
 * runtime calls `describe` on a thread of its own, until the last hsa_shut_down(). It must not wait for a queue. Adding
 * one twice changes nothing, and there is room for eight. */
hsa_status_t tandem_add_wait_describer(void (*describe)(FILE *out));

/* Answers as hsa_agent_get_info() does, for an agent of a preview and only during its callback. */
typedef hsa_status_t (*tandem_agent_query_t)(hsa_agent_t agent, hsa_agent_info_t attribute, void *value);

/* Shows the agents that hsa_init() would find, and needs no hsa_init() itself. It leaves the GPUs free for another
 * runtime, of which a process can have only one. The callback may call nothing of the runtime's but `query`, and its
 * first failure is the result. If there is no GPU, tandem_last_error() says why afterwards. */
hsa_status_t tandem_preview_agents(hsa_status_t (*callback)(hsa_agent_t agent, tandem_agent_query_t query, void *data),
                                   void *data);

typedef struct {
	const char *(*tandem_last_error)(void);
	const char *(*tandem_queue_error)(const hsa_queue_t *queue);
	hsa_status_t (*tandem_kernel_get_info)(hsa_executable_symbol_t kernel, const tandem_kernel_info_t **info);
	hsa_status_t (*tandem_memory_map_file)(int fd, size_t bytes, void **address);
} tandem_ext_1_pfn_t;

#ifdef __cplusplus
}
#endif

#endif
