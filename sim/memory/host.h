/* Touching the application's memory as a device does: unseen by sanitizers, and never tearing an aligned word. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

#include "sim/profile.h"

#define LINE_BYTES UINT64_C(64)
#define LINES_PER_PAGE (PAGE_BYTES / LINE_BYTES)

#define UNSANITIZED __attribute__((no_sanitize("address", "thread")))

typedef uint64_t host_u64 __attribute__((may_alias, aligned(1)));
typedef uint32_t host_u32 __attribute__((may_alias, aligned(1)));
typedef uint16_t host_u16 __attribute__((may_alias, aligned(1)));

/* Volatile, so that it does not become a call of memcpy(), which sanitizers intercept. x86 makes each such load an
 * acquire and each store a release. */
static inline UNSANITIZED void host_copy(void *to, const void *from, size_t bytes)
{
	volatile char *out = to;
	const volatile char *in = from;
	size_t at = 0;
	for (; bytes - at >= sizeof(uint64_t); at += sizeof(uint64_t))
		*(volatile host_u64 *)(out + at) = *(const volatile host_u64 *)(in + at);
	if (bytes & sizeof(uint32_t)) {
		*(volatile host_u32 *)(out + at) = *(const volatile host_u32 *)(in + at);
		at += sizeof(uint32_t);
	}
	if (bytes & sizeof(uint16_t)) {
		*(volatile host_u16 *)(out + at) = *(const volatile host_u16 *)(in + at);
		at += sizeof(uint16_t);
	}
	if (bytes & 1)
		out[at] = in[at];
}

static inline UNSANITIZED void host_fill(void *to, uint64_t pattern, size_t bytes)
{
	volatile host_u64 *out = to;
	for (size_t i = 0; i < bytes / sizeof(pattern); i++)
		out[i] = pattern;
}

/* The word has 4 or 8 bytes. */
static inline UNSANITIZED bool host_compare_exchange(void *word, size_t bytes, uint64_t expected, uint64_t desired)
{
	if (bytes == sizeof(uint32_t))
		return __sync_bool_compare_and_swap((uint32_t *)word, (uint32_t)expected, (uint32_t)desired);
	return __sync_bool_compare_and_swap((uint64_t *)word, expected, desired);
}

static inline uint64_t host_load(const void *word, size_t bytes)
{
	uint64_t value = 0;
	host_copy(&value, word, bytes);
	return value;
}

/* Whether the CPU's page tables allow the access. It faults the page in, as the driver would. */
static inline bool host_page_allows(void *page, bool write)
{
	return madvise(page, PAGE_BYTES, write ? MADV_POPULATE_WRITE : MADV_POPULATE_READ) == 0;
}

static inline bool host_range_exists(uint64_t address, uint64_t bytes)
{
	return msync((void *)address, bytes, MS_ASYNC) == 0;
}

/* Two host threads may be ordered only through the GPU. A program under ThreadSanitizer is told so. */
void __tsan_acquire(void *address) __attribute__((weak));
void __tsan_release(void *address) __attribute__((weak));

static inline void host_acquired(uint64_t address)
{
	if (__tsan_acquire)
		__tsan_acquire((void *)address);
}

static inline void host_releasing(uint64_t address)
{
	if (__tsan_release)
		__tsan_release((void *)address);
}
