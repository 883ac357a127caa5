/* What `tandem sim` hands to the processes under it. It all lies in a temporary folder, which a variable names. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SESSION_VARIABLE "TANDEM_SIM_FOLDER"
#define SESSION_SETTINGS "settings" /* a struct settings */
#define SESSION_ERRORS "errors"     /* a folder with an entry RULE.XXXXXX for each error that was reported */
#define SESSION_NO_GPU "no-gpu"     /* made by a process in which the virtual APU could not start */
#define SESSION_PRELOAD "preload.so"
#define SESSION_DEVICE "device.so"

/* AddressSanitizer refuses any library ahead of it, lest that hide its malloc(), which ours does not. And its leak
 * check may crash on the thread-local storage of libraries that are loaded late, as ours and LLVM are. */
#define SESSION_ASAN_OPTIONS "verify_asan_link_order=0:intercept_tls_get_addr=0"

/* The folder also holds these, in place of the machine's own. */
#define KFD_NODE "/dev/kfd"
#define RENDER_NODE "/dev/dri/renderD128"
#define CARD_RENDER_NODE "/dev/dri/renderD129"
/* A render node's siblings, found by its device number. libdrm tells GPUs apart by the primary node among them. */
#define RENDER_SYSFS "/sys/dev/char/226:128/device/drm"
#define CARD_RENDER_SYSFS "/sys/dev/char/226:129/device/drm"
#define KFD_SYSFS "/sys/devices/virtual/kfd"
#define KFD_CLASS_SYSFS "/sys/class/kfd"
#define AMDGPU_MODULE_SYSFS "/sys/module/amdgpu"

#define EXIT_RULE_BROKEN 86

enum rule {
	RULE_PAGE_FAULT,
	RULE_QUEUE_BUFFERS,
	RULE_MEMORY_LIFETIME,
	RULE_DOORBELL,
	RULE_LAYOUT,
	RULE_STALE_DATA,
	RULE_STALE_CODE,
	RULE_IN_FLIGHT,
	RULE_SEGMENTS,
	RULE_WAKE_UP,
	RULE_PROGRESS,
	RULE_PREEMPTION,
	RULE_QUEUE_SLOTS,
	RULE_FORK,
	RULE_PACKET,
	RULE_INSTRUCTION,
	RULE_COUNT,
};

enum injection {
	INJECT_IOCTL_FAILURE,
	INJECT_PAGE_FAULT,
	INJECT_RESET,
	INJECT_CARD_RESET,
	INJECT_COUNTED_KINDS, /* those above strike once, on the Nth occasion */
	INJECT_IOCTL_INTERRUPTION = INJECT_COUNTED_KINDS,
	INJECT_LATE_INTERRUPTS,
	INJECT_MERGED_INTERRUPTS,
	INJECT_EVICTION,
	INJECT_MEMORY_PRESSURE,
	INJECT_SUSPEND,
	INJECT_PREEMPTION_FAILURE,
	INJECT_LOST_DOORBELLS,
	INJECT_LOST_INTERRUPTS,
	INJECT_LOST_SCRATCH,
	INJECT_STALE_FLAGS,
	INJECT_TORN_ATOMICS,
	INJECT_ZERO_TIMESTAMPS,
	INJECT_AMDGPU_MISSING,
	INJECT_KFD_MISSING,
	INJECT_KFD_HIDDEN,
	INJECT_KFD_FORBIDDEN,
	INJECT_CARD_FORBIDDEN,
	INJECT_UNKNOWN_CHIP,
	INJECTION_COUNT,
};

enum feature {
	FEATURE_SVM,
	FEATURE_CWSR,
	FEATURE_COUNT,
};

enum extra {
	EXTRA_DISCRETE_CARD,
	EXTRA_CARVE_OUT,
	EXTRA_COUNT,
};

enum log_topic {
	LOG_IOCTLS,
	LOG_PACKETS,
	LOG_COUNTS,
	LOG_TOPIC_COUNT,
};

struct settings {
	uint32_t chip, driver; /* indices */
	uint64_t seed;
	bool xnack, fail_fast;
	bool without[FEATURE_COUNT];
	bool with[EXTRA_COUNT];
	bool allowed[RULE_COUNT];
	bool logged[LOG_TOPIC_COUNT];
	uint64_t injected[INJECTION_COUNT]; /* 0 for none, else N or 1 */
};

/* By enum value; each ends with NULL. */
extern const char *const rule_names[], *const injection_names[], *const feature_names[];
extern const char *const extra_names[], *const log_topic_names[];

const struct chip *settings_chip(const struct settings *settings);

/* What the firmware has set aside for the APU. */
uint64_t settings_carve_out_bytes(const struct settings *settings);
/* Newer drivers serve a request for the APU's own memory from the system's, unless the carve-out is the larger. */
bool settings_use_carve_out(const struct settings *settings);
