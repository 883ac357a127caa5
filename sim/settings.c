#include "sim/settings.h"

#include "sim/profile.h"

#define USUAL_CARVE_OUT_BYTES (UINT64_C(512) << 20)

const char *const rule_names[] = {
	[RULE_PAGE_FAULT] = "page-fault",
	[RULE_QUEUE_BUFFERS] = "queue-buffers",
	[RULE_MEMORY_LIFETIME] = "memory-lifetime",
	[RULE_DOORBELL] = "doorbell",
	[RULE_LAYOUT] = "layout",
	[RULE_STALE_DATA] = "stale-data",
	[RULE_STALE_CODE] = "stale-code",
	[RULE_IN_FLIGHT] = "in-flight",
	[RULE_SEGMENTS] = "segments",
	[RULE_WAKE_UP] = "wake-up",
	[RULE_PROGRESS] = "progress",
	[RULE_PREEMPTION] = "preemption",
	[RULE_QUEUE_SLOTS] = "queue-slots",
	[RULE_FORK] = "fork",
	[RULE_PACKET] = "packet",
	[RULE_INSTRUCTION] = "instruction",
	[RULE_COUNT] = NULL,
};

const char *const injection_names[] = {
	[INJECT_IOCTL_FAILURE] = "ioctl-failure",
	[INJECT_PAGE_FAULT] = "page-fault",
	[INJECT_RESET] = "reset",
	[INJECT_CARD_RESET] = "card-reset",
	[INJECT_IOCTL_INTERRUPTION] = "ioctl-interruption",
	[INJECT_LATE_INTERRUPTS] = "late-interrupts",
	[INJECT_MERGED_INTERRUPTS] = "merged-interrupts",
	[INJECT_EVICTION] = "eviction",
	[INJECT_MEMORY_PRESSURE] = "memory-pressure",
	[INJECT_SUSPEND] = "suspend",
	[INJECT_PREEMPTION_FAILURE] = "preemption-failure",
	[INJECT_LOST_DOORBELLS] = "lost-doorbells",
	[INJECT_LOST_INTERRUPTS] = "lost-interrupts",
	[INJECT_LOST_SCRATCH] = "lost-scratch",
	[INJECT_STALE_FLAGS] = "stale-flags",
	[INJECT_TORN_ATOMICS] = "torn-atomics",
	[INJECT_ZERO_TIMESTAMPS] = "zero-timestamps",
	[INJECT_AMDGPU_MISSING] = "amdgpu-missing",
	[INJECT_KFD_MISSING] = "kfd-missing",
	[INJECT_KFD_HIDDEN] = "kfd-hidden",
	[INJECT_KFD_FORBIDDEN] = "kfd-forbidden",
	[INJECT_CARD_FORBIDDEN] = "card-forbidden",
	[INJECT_UNKNOWN_CHIP] = "unknown-chip",
	[INJECTION_COUNT] = NULL,
};

const char *const feature_names[] = { [FEATURE_SVM] = "svm", [FEATURE_CWSR] = "cwsr", [FEATURE_COUNT] = NULL };

const char *const extra_names[] = {
	[EXTRA_DISCRETE_CARD] = "discrete-card",
	[EXTRA_CARVE_OUT] = "carve-out",
	[EXTRA_COUNT] = NULL,
};

const char *const log_topic_names[] = {
	[LOG_IOCTLS] = "ioctls",
	[LOG_PACKETS] = "packets",
	[LOG_COUNTS] = "counts",
	[LOG_TOPIC_COUNT] = NULL,
};

const struct chip *settings_chip(const struct settings *settings)
{
	return settings->injected[INJECT_UNKNOWN_CHIP] ? &discrete_chip : &chips[settings->chip];
}

/* A large one has three quarters of the machine's memory, and Linux the rest. */
uint64_t settings_carve_out_bytes(const struct settings *settings)
{
	return settings->with[EXTRA_CARVE_OUT] ? 3 * system_memory_bytes() : USUAL_CARVE_OUT_BYTES;
}

bool settings_use_carve_out(const struct settings *settings)
{
	return settings->with[EXTRA_CARVE_OUT] || drivers[settings->driver].kfd_minor < 16;
}
