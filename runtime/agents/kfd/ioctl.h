/* KFD's interface, with the parts that came after Linux 6.1 declared here so that older headers will do. */
#pragma once

#include <errno.h>
#include <linux/kfd_ioctl.h>
#include <stdint.h>
#include <sys/ioctl.h>

/* The minor versions of the interface that brought these. */
#define KFD_MINOR_XNACK_MODE 5
#define KFD_MINOR_RUNTIME_ENABLE 13
#define KFD_MINOR_EVENT_AGES 14
#define KFD_MINOR_FIXED_RESERVE 15

#define KFD_NORMAL_PRIORITY 7

/* The header's own flag shifts a signed 1 into the sign. */
#define BUFFER_WRITABLE (1u << 31)

struct runtime_enable_args {
	uint64_t r_debug;
	uint32_t mode_mask, capabilities_mask;
};
#define RUNTIME_ENABLE_REQUEST AMDKFD_IOWR(0x25, struct runtime_enable_args)
#define RUNTIME_ENABLE_MODE_ON 1

/* struct kfd_event_data, with the age. */
struct event_wait {
	union {
		struct kfd_hsa_memory_exception_data fault;
		struct kfd_hsa_hw_exception_data reset;
		uint64_t age;
	};
	uint64_t extension;
	uint32_t event_id, padding;
};
_Static_assert(sizeof(struct event_wait) == sizeof(struct kfd_event_data), "KFD reads an array of these");

/* Starts a queue's save area. */
struct save_area_header {
	uint32_t wave_state[4];
	uint32_t debugger_offset, debugger_bytes;
	uint64_t exceptions_address; /* where KFD sets the bits of trap_abi.h */
	uint32_t exceptions_event_id, reserved;
};

/* Returns 0 or a negative errno. */
static inline int kfd_ioctl(int fd, unsigned long request, void *arguments)
{
	while (ioctl(fd, request, arguments) != 0)
		if (errno != EINTR && errno != EAGAIN)
			return -errno;
	return 0;
}

/* For requests that must not be lost: those that give something back, or wake a thread. KFD can fail any request
 * while it is short of memory. */
#define RELEASE_ATTEMPTS 3

static inline int kfd_ioctl_insist(int fd, unsigned long request, void *arguments)
{
	int error = kfd_ioctl(fd, request, arguments);
	for (int attempt = 1; error == -ENOMEM && attempt < RELEASE_ATTEMPTS; attempt++)
		error = kfd_ioctl(fd, request, arguments);
	return error;
}
