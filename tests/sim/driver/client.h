/* A runtime cut down to raw ioctls, with which a test can break exactly one rule. What goes wrong fails the test. */
#pragma once

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <linux/kfd_ioctl.h>
#include <stdatomic.h>

#include "tests/support/test.h"

#define PAGE 4096
#define RING_PACKETS 64
#define ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))

#define MEMORY_FLAG(name) ((uint32_t)KFD_IOC_ALLOC_MEM_FLAGS_##name)
#define COARSE (MEMORY_FLAG(GTT) | MEMORY_FLAG(WRITABLE) | MEMORY_FLAG(EXECUTABLE))
#define FINE (COARSE | MEMORY_FLAG(COHERENT))
#define FINE_USERPTR ((FINE & ~MEMORY_FLAG(GTT)) | MEMORY_FLAG(USERPTR))
/* The kernel's header shifts a signed 1 into the sign bit. */
#undef KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE
#define KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE (1u << 31)

#define ACQUIRE(scope) (HSA_FENCE_SCOPE_##scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE)
#define RELEASE(scope) (HSA_FENCE_SCOPE_##scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)
#define BARRIER_BIT (1 << HSA_PACKET_HEADER_BARRIER)

struct client {
	int kfd, render;
	uint32_t gpu_id, generation, doorbell_type, cus, waves_per_cu;
	struct kfd_process_device_apertures apertures;
	uint64_t *mailboxes;
	uint8_t *doorbells;
	uint8_t *code;
};

extern struct client client;

void client_open(void);
uint64_t node_property(const char *name);

/* Returns 0 or errno. */
int kfd(unsigned long request, void *arguments);

struct allocation {
	void *pointer;
	uint64_t handle;
};

struct allocation allocate_unmapped(size_t bytes, uint32_t flags);
struct allocation allocate_mapped(size_t bytes, uint32_t flags);
void *allocate(size_t bytes, uint32_t flags);
int map_to_gpu(uint64_t handle);
int unmap_from_gpu(uint64_t handle);
int set_svm_attribute(void *start, size_t bytes, uint32_t type, uint32_t value);
void *cpu_pages(size_t bytes);

uint32_t create_event(uint32_t type);
/* True if the event was set in time. `entry` names it. */
bool wait_event(struct kfd_event_data *entry, uint32_t timeout_ms);
/* The same for all of several. */
bool wait_events(struct kfd_event_data *entries, uint32_t count, uint32_t timeout_ms);
#define FOR_LONG_MS ((uint32_t)(TEST_TIMEOUT_NS / NS_PER_MS))

amd_signal_t *create_signal(int64_t value);
void attach_event(amd_signal_t *signal, uint32_t event);
int64_t signal_value(const amd_signal_t *signal);
void set_signal(amd_signal_t *signal, int64_t value);

struct queue {
	struct kfd_ioctl_create_queue_args request;
	amd_queue_t *fields;
	uint32_t *ring;
	uint64_t ring_handle;
	amd_signal_t *inactive;
	void *doorbell;
};

/* Fills in everything as it should be, for the test to spoil before queue_create(). */
struct queue queue_prepare(void);
int queue_create(struct queue *queue);
struct queue queue_open(void);
int queue_destroy(const struct queue *queue);

/* Returns the packet's index. */
uint64_t queue_write(struct queue *queue, const void *packet);
void queue_ring(struct queue *queue, uint64_t index);
void queue_submit(struct queue *queue, const void *packet);
uint64_t queue_read_index(const struct queue *queue);

hsa_barrier_and_packet_t barrier_packet(const amd_signal_t *completion);
/* Submits a barrier packet with system fences and waits for it. */
void queue_finish(struct queue *queue);

/* Long enough for the GPU to have done what it should not. */
void let_time_pass(void);
