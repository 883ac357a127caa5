#include "sim/kfd/queues.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cp/preemption.h"
#include "sim/kfd/buffers.h"
#include "sim/kfd/svm.h"

#define SMALLEST_RING_BYTES 1024
#define EOP_BYTES 4096
#define PERCENTAGE_MASK 0xff
#define CU_MASK_WORD_BITS 32
/* The kernel's own code, which leaks out to user space. */
#define ENOTSUPP 524

enum queue_buffer {
	BUFFER_WRITE_INDEX,
	BUFFER_READ_INDEX,
	BUFFER_RING,
	BUFFER_EOP,
	BUFFER_SAVE_AREA,
	QUEUE_BUFFER_COUNT,
};

struct user_queue {
	struct queue hardware;
	struct buffer *buffers[QUEUE_BUFFER_COUNT]; /* those that cannot be unmapped meanwhile */
};

/* The buffer that is mapped from the page of `address` for exactly `bytes`. */
static struct buffer *whole_buffer(struct process *process, uint64_t address, uint64_t bytes)
{
	const struct mapping *mapping = page_table_find(&process->gpu.memory.table, address, 1);
	if (!mapping || mapping->start != address - address % PAGE_BYTES)
		return NULL;
	bytes -= bytes % PAGE_BYTES;
	return !bytes || mapping->end - mapping->start == bytes ? mapping->owner : NULL;
}

static bool claim(struct process *process, struct buffer **slot, const char *role, uint64_t address, uint64_t bytes)
{
	*slot = whole_buffer(process, address, bytes);
	if (!*slot)
		report_error(RULE_QUEUE_BUFFERS, &(struct site){ .address = address },
		             "%s must lie in a GPU-mapped buffer of its own, of exactly %" PRIu64 " bytes", role,
		             bytes);
	return *slot != NULL;
}

static bool check_size(const char *role, uint64_t bytes, uint64_t wanted, bool exactly)
{
	bool holds = exactly ? bytes == wanted : bytes >= wanted;
	/* A runtime cannot always know which size the driver wants, and is right to try the larger first. */
	if (!holds)
		(bytes < wanted ? report_error : report_warning)(
		        RULE_QUEUE_BUFFERS, NULL, "%s has %#" PRIx64 " bytes, and the driver demands %s %#" PRIx64,
		        role, bytes, exactly ? "exactly" : "at least", wanted);
	return holds;
}

static bool claim_save_area(struct process *process, struct user_queue *queue,
                            const struct kfd_ioctl_create_queue_args *args, bool exactly)
{
	struct save_area_sizes sizes = driver_save_area_sizes(session.driver, session.chip);
	if (!check_size("the control stack", args->ctl_stack_size, sizes.control_stack_bytes, true) ||
	    !check_size("the context-save area", args->ctx_save_restore_size, sizes.save_bytes, exactly))
		return false;
	uint64_t bytes = align_up((uint64_t)args->ctx_save_restore_size + sizes.debug_bytes, PAGE_BYTES);
	return svm_is_always_mapped(process, args->ctx_save_restore_address, bytes) ||
	       claim(process, &queue->buffers[BUFFER_SAVE_AREA], "the context-save area, with the debugger's part,",
	             args->ctx_save_restore_address, bytes);
}

static bool claim_buffers(struct process *process, struct user_queue *queue,
                          const struct kfd_ioctl_create_queue_args *args)
{
	bool exactly = session.driver->queue_checks == QUEUE_CHECKS_EXACT;
	uint32_t generation = chip_generation(session.chip);
	struct buffer **buffers = queue->buffers;
	if (!claim(process, &buffers[BUFFER_WRITE_INDEX], "the write index", args->write_pointer_address, PAGE_BYTES) ||
	    !claim(process, &buffers[BUFFER_READ_INDEX], "the read index", args->read_pointer_address, PAGE_BYTES) ||
	    !claim(process, &buffers[BUFFER_RING], "the ring", args->ring_base_address,
	           args->ring_size / (generation < 9 ? 2 : 1)))
		return false;
	if (args->eop_buffer_address &&
	    !(check_size("the EOP buffer", args->eop_buffer_size, generation < 8 ? 0 : EOP_BYTES, exactly) &&
	      claim(process, &buffers[BUFFER_EOP], "the EOP buffer", args->eop_buffer_address,
	            align_up(args->eop_buffer_size, PAGE_BYTES))))
		return false;
	return claim_save_area(process, queue, args, exactly);
}

static int check_buffers(struct process *process, struct user_queue *queue,
                         const struct kfd_ioctl_create_queue_args *args)
{
	if (session.driver->queue_checks != QUEUE_CHECKS_NONE && !claim_buffers(process, queue, args))
		return -EINVAL;
	if (chip_generation(session.chip) >= 8 && !args->eop_buffer_address) {
		report_error(RULE_QUEUE_BUFFERS, NULL,
		             "the queue has no EOP buffer; the driver allows that, but the chip needs one");
		return -EINVAL;
	}
	if (chip_generation(session.chip) < 11)
		return 0;
	struct buffer *pinned;
	if (!claim(process, &pinned, "the write index", args->write_pointer_address, PAGE_BYTES))
		return -EINVAL;
	struct site site = { .address = args->write_pointer_address };
	if (buffer_is_userptr(pinned)) {
		report_error(RULE_QUEUE_BUFFERS, &site,
		             "gfx11's scheduler pins the write index, so it must not lie in paged (userptr) memory");
		return -EPERM;
	}
	if (pinned->gpu_id == GPU_ID &&
	    !((pinned->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) && settings_use_carve_out(&session.settings)))
		return 0;
	/* An older driver accepts another GPU's page, and the scheduler then polls a wrong address. */
	report_error(RULE_QUEUE_BUFFERS, &site,
	             "gfx11's scheduler needs the write index in system memory that was allocated in this GPU's name");
	return session.driver->queue_checks == QUEUE_CHECKS_NONE ? 0 : -EINVAL;
}

static bool are_valid_properties(uint32_t percentage, uint32_t priority, uint32_t ring_bytes)
{
	return (percentage & PERCENTAGE_MASK) <= KFD_MAX_QUEUE_PERCENTAGE && priority <= KFD_MAX_QUEUE_PRIORITY &&
	       (!ring_bytes || is_power_of_two(ring_bytes));
}

static void count_users(const struct user_queue *queue, int change)
{
	for (size_t i = 0; i < QUEUE_BUFFER_COUNT; i++)
		if (queue->buffers[i])
			queue->buffers[i]->queue_users += change;
}

static int check_request(const struct kfd_ioctl_create_queue_args *args)
{
	if (!are_valid_properties(args->queue_percentage, args->queue_priority, args->ring_size)) {
		report_error(RULE_QUEUE_BUFFERS, NULL,
		             "a queue cannot have a ring of %u bytes, %u percent and priority %u", args->ring_size,
		             args->queue_percentage, args->queue_priority);
		return -EINVAL;
	}
	if (!kfd_has_gpu(args->gpu_id))
		return -EINVAL;
	/* As when a chip has no queue of that kind left. */
	if (args->gpu_id == CARD_GPU_ID || args->queue_type == KFD_IOC_QUEUE_TYPE_SDMA ||
	    args->queue_type == KFD_IOC_QUEUE_TYPE_SDMA_XGMI)
		return -ENOMEM;
	return args->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL ? 0 : -ENOTSUPP;
}

int queues_create(struct process *process, struct kfd_ioctl_create_queue_args *args)
{
	int error = check_request(args);
	if (error)
		return error;
	args->ring_size = MAX(args->ring_size, SMALLEST_RING_BYTES);
	uint32_t id = 0;
	while (id < ARRAY_SIZE(process->queues) && process->queues[id])
		id++;
	struct user_queue *queue = id < ARRAY_SIZE(process->queues) ? calloc(1, sizeof(*queue)) : NULL;
	if (!queue)
		return -ENOMEM;
	if ((error = check_buffers(process, queue, args)) || (error = gpu_start(&process->gpu))) {
		free(queue);
		return error;
	}

	/* The driver pays no heed to a failure here: the reset tells of it. */
	preempt_for_change(&process->gpu, NULL);
	queue->hardware = (struct queue){
		.id = id,
		.ring = args->ring_base_address,
		.ring_bytes = args->ring_size,
		.read_index_address = args->read_pointer_address,
		.write_index_address = args->write_pointer_address,
		.save_area = args->ctx_save_restore_address,
		.save_area_bytes = args->ctx_save_restore_size,
		.doorbell = process->doorbells + id * doorbell_bytes(),
		.paused = !(args->queue_percentage & PERCENTAGE_MASK),
	};
	queue_attach(&process->gpu, &queue->hardware);
	count_users(queue, 1);
	process->queues[id] = queue;
	args->queue_id = id;
	args->doorbell_offset = kfd_mmap_offset(MMAP_DOORBELLS);
	if (chip_generation(session.chip) >= 9)
		args->doorbell_offset |= id * doorbell_bytes();
	return 0;
}

static struct user_queue *find_queue(const struct process *process, uint32_t id)
{
	return id < ARRAY_SIZE(process->queues) ? process->queues[id] : NULL;
}

int queues_destroy(struct process *process, uint32_t id)
{
	struct user_queue *queue = find_queue(process, id);
	if (!queue)
		return -EINVAL;
	/* The queue is gone even if it could not be preempted. */
	bool preempted = preempt_for_change(&process->gpu, &queue->hardware);
	queue_detach(&queue->hardware);
	count_users(queue, -1);
	if (process->gpu.gws_queue == &queue->hardware)
		process->gpu.gws_queue = NULL;
	process->queues[id] = NULL;
	free(queue);
	return preempted ? 0 : -ETIME;
}

/* Any change takes the queue off the hardware and puts it back. */
static int remap(struct queue *queue)
{
	if (!preempt_for_change(queue->gpu, queue))
		return -ETIME;
	queue_copy_fields(queue);
	return 0;
}

int queues_update(struct process *process, const struct kfd_ioctl_update_queue_args *args)
{
	if (!are_valid_properties(args->queue_percentage, args->queue_priority, args->ring_size))
		return -EINVAL;
	struct user_queue *queue = find_queue(process, args->queue_id);
	if (!queue)
		return -EFAULT;
	struct queue *hardware = &queue->hardware;
	if (args->ring_base_address) {
		uint32_t ring_bytes = MAX(args->ring_size, SMALLEST_RING_BYTES);
		/* Unlike at creation, the driver makes no allowance here for the doubled rings of gfx7 and gfx8. */
		if (session.driver->queue_checks != QUEUE_CHECKS_NONE) {
			struct buffer *ring = whole_buffer(process, args->ring_base_address, ring_bytes);
			if (!ring)
				return -EFAULT;
			queue->buffers[BUFFER_RING]->queue_users--;
			queue->buffers[BUFFER_RING] = ring;
			ring->queue_users++;
		}
		hardware->ring = args->ring_base_address;
		hardware->ring_bytes = ring_bytes;
	}
	hardware->paused = !args->ring_base_address || !(args->queue_percentage & PERCENTAGE_MASK);
	return remap(hardware);
}

int queues_set_cu_mask(struct process *process, const struct kfd_ioctl_set_cu_mask_args *args)
{
	if (!args->num_cu_mask || args->num_cu_mask % CU_MASK_WORD_BITS)
		return -EINVAL;
	struct user_queue *queue = find_queue(process, args->queue_id);
	if (!queue || !args->cu_mask_ptr)
		return -EFAULT;
	uint64_t mask = 0;
	memcpy(&mask, (const void *)args->cu_mask_ptr, MIN(sizeof(mask), args->num_cu_mask / CHAR_BIT));
	queue->hardware.cu_mask = mask;
	return remap(&queue->hardware);
}

/* One queue of a process may have it, and gets all of it. */
int queues_set_gws(struct process *process, struct kfd_ioctl_alloc_queue_gws_args *args)
{
	struct gpu *gpu = &process->gpu;
	struct user_queue *queue = find_queue(process, args->queue_id);
	if (!queue)
		return -EINVAL;
	if (!driver_offers_gws(session.driver, session.chip))
		return -ENODEV;
	if (args->num_gws && gpu->gws_queue)
		return -EBUSY;
	if (!args->num_gws && gpu->gws_queue != &queue->hardware)
		return -EINVAL;
	gpu->gws_queue = args->num_gws ? &queue->hardware : NULL;
	memset(gpu->gws, 0, sizeof(gpu->gws));
	args->first_gws = 0;
	return remap(&queue->hardware);
}
