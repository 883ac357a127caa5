#include "runtime/agents/kfd/faults.h"

#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "runtime/agents/kfd/fences.h"
#include "runtime/agents/kfd/scratch.h"
#include "runtime/agents/kfd/trap.h"
#include "runtime/loader/loader.h"
#include "runtime/queues/queue.h"
#include "util/clock.h"

#define STALL_SCRATCH_WAVE64 0x1
#define STALL_SCRATCH_WAVE32 0x400
#define EXCEPTION_BIT(kfd_code) (UINT64_C(1) << ((kfd_code) - 1))

/* A cause comes as a bit of the inactive signal, or as an exception from KFD or the trap handler. */
static const struct cause {
	uint64_t stall_bit, exception_bit;
	int status;
	const char *text;
} causes[] = {
	{ 0, EXCEPTION_ILLEGAL_INSTRUCTION, HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION,
	  "a kernel ran an illegal instruction" },
	{ 0, EXCEPTION_APERTURE_VIOLATION, HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION,
	  "a kernel used an address that lies outside every segment" },
	{ 0, EXCEPTION_MEMORY_VIOLATION, HSA_STATUS_ERROR_MEMORY_FAULT, "a kernel used memory that it cannot reach" },
	{ 0, EXCEPTION_ABORT | EXCEPTION_TRAP, HSA_STATUS_ERROR_EXCEPTION, "a kernel ran into a trap" },
	{ 0, EXCEPTION_MATH_ERROR, HSA_STATUS_ERROR_EXCEPTION, "a kernel raised an arithmetic exception" },
	{ 0x2, EXCEPTION_BIT(16), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "a dispatch packet has invalid dimensions" },
	{ 0x4, EXCEPTION_BIT(17), HSA_STATUS_ERROR_INVALID_ALLOCATION,
	  "a dispatch packet asks for more group memory than the GPU has" },
	{ 0x8, EXCEPTION_BIT(18), HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
	  "a dispatch packet has no valid kernel object" },
	{ 0x20, EXCEPTION_BIT(20), HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, "a packet has an invalid header" },
	{ 0x40, EXCEPTION_BIT(21), HSA_STATUS_ERROR_INVALID_ARGUMENT,
	  "a dispatch packet has an invalid work-group size" },
	{ 0x80, EXCEPTION_BIT(22), HSA_STATUS_ERROR_INVALID_ISA,
	  "a work-group of that size needs more registers than the GPU has" },
	{ 0x100, EXCEPTION_BIT(23), HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
	  "a vendor-specific packet has an unknown format" },
};

/* A walk of the GPU's queues may go on from this one after relock(). */
static void pin_and_unlock(struct gpu_queue *queue)
{
	queue->pins++;
	pthread_mutex_unlock(&queue->gpu->lock);
}

static void relock(struct gpu_queue *queue)
{
	pthread_mutex_lock(&queue->gpu->lock);
	queue->pins--;
	pthread_cond_broadcast(&queue->gpu->unpinned);
}

/* A wave goes on while its memory accesses are under way, so it learns late that one has failed. */
static void fail_at(struct queue *queue, hsa_status_t status, const char *text, uint64_t place)
{
	char line[SOURCE_LINE_BYTES];
	bool is_exact = status == HSA_STATUS_ERROR_EXCEPTION;
	if (loader_find_line(place, line))
		queue_fail(queue, status, "%s %s: %s", is_exact ? "at" : "at or before", line, text);
	else
		queue_fail(queue, status, "%s", text);
}

/* Drops the lock meanwhile: the core may come back to us, as when it converts the times of a trace. */
static void report(struct gpu_queue *queue, hsa_status_t status, const char *text)
{
	if (!atomic_exchange(&queue->failed, true) && queue->owner) {
		uint64_t place = trap_place(queue->gpu, queue->page->doorbell_id);
		pin_and_unlock(queue);
		fail_at(queue->owner, status, text, place);
		relock(queue);
	}
	trap_dismiss(queue->gpu, queue->page->doorbell_id);
}

static void report_cause(struct gpu_queue *queue, uint64_t stall, uint64_t exceptions)
{
	for (const struct cause *cause = causes; cause < causes + ARRAY_SIZE(causes); cause++) {
		if ((stall & cause->stall_bit) || (exceptions & cause->exception_bit)) {
			report(queue, (hsa_status_t)cause->status, cause->text);
			return;
		}
	}
	char text[CAUSE_BYTES];
	snprintf(text, sizeof(text), "the GPU stopped the queue with code %#lx and exceptions %#lx", stall, exceptions);
	report(queue, HSA_STATUS_ERROR, text);
}

static void serve(struct gpu_queue *queue)
{
	struct queue_page *page = queue->page;
	uint64_t stall = (uint64_t)observe_from_gpu(&page->inactive_signal.value);
	uint64_t exceptions = page->exceptions | trap_take(queue->gpu, page->doorbell_id);
	if (!exceptions && (stall & (STALL_SCRATCH_WAVE64 | STALL_SCRATCH_WAVE32))) {
		if (!queue->lanes_without_scratch)
			chores_rouse(queue->gpu->kfd);
		queue->lanes_without_scratch = stall & STALL_SCRATCH_WAVE32 ? 32 : 64;
	} else if (exceptions || stall) {
		report_cause(queue, stall, exceptions);
	}
}

void faults_serve_queues(struct gpu *gpu)
{
	pthread_mutex_lock(&gpu->lock);
	/* A wave that cannot tell its queue fails them all: one of them would hang otherwise. */
	uint32_t stray_exceptions = trap_take(gpu, UNKNOWN_DOORBELL);
	list_for_each (queue, &gpu->queues, struct gpu_queue, link)
		if (stray_exceptions && queue->owner)
			queue->page->exceptions |= stray_exceptions;
	/* A queue may be added during this second walk. */
	list_for_each (queue, &gpu->queues, struct gpu_queue, link)
		if (!queue->failed)
			serve(queue);
	if (stray_exceptions)
		trap_dismiss(gpu, UNKNOWN_DOORBELL);
	pthread_mutex_unlock(&gpu->lock);
}

uint64_t faults_provide_scratch(struct gpu *gpu)
{
	pthread_mutex_lock(&gpu->lock);
	list_for_each (queue, &gpu->queues, struct gpu_queue, link) {
		uint32_t lanes = queue->lanes_without_scratch;
		if (!lanes || queue->failed)
			continue;
		pin_and_unlock(queue);
		hsa_status_t status = scratch_grow(queue, lanes);
		relock(queue);
		/* Both under the lock, so that serve() never takes this request for the next. */
		queue->lanes_without_scratch = 0;
		if (status == HSA_STATUS_SUCCESS)
			publish_to_gpu(&queue->page->inactive_signal.value, 0);
		else
			report(queue, status, tandem_last_error());
	}
	pthread_mutex_unlock(&gpu->lock);
	return NO_DEADLINE;
}

/* KFD has stopped all of the process's queues on the GPU, and will start none again. */
static void lose(struct gpu *gpu, hsa_status_t status, const char *cause, uint64_t address, uint32_t reasons)
{
	pthread_mutex_lock(&gpu->lock);
	if (gpu->loss != HSA_STATUS_SUCCESS) {
		pthread_mutex_unlock(&gpu->lock);
		return;
	}
	snprintf(gpu->loss_cause, sizeof(gpu->loss_cause), "%s", cause);
	gpu->loss = status;
	list_for_each (queue, &gpu->queues, struct gpu_queue, link)
		report(queue, status, cause);
	pthread_mutex_unlock(&gpu->lock);
	system_event_post(&(hsa_amd_event_t){
	        .event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT,
	        .memory_fault = { agent_handle(&gpu->agent), address, reasons },
	});
}

static uint32_t fault_reasons(const struct kfd_hsa_memory_exception_data *fault)
{
	static const uint32_t hardware_errors[] = {
		0,
		HSA_AMD_MEMORY_FAULT_SRAMECC,
		HSA_AMD_MEMORY_FAULT_DRAMECC,
		(uint32_t)HSA_AMD_MEMORY_FAULT_HANG,
	};
	return (fault->failure.NotPresent ? HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT : 0) |
	       (fault->failure.ReadOnly ? HSA_AMD_MEMORY_FAULT_READ_ONLY : 0) |
	       (fault->failure.NoExecute ? HSA_AMD_MEMORY_FAULT_NX : 0) |
	       (fault->failure.imprecise ? HSA_AMD_MEMORY_FAULT_IMPRECISE : 0) |
	       (fault->ErrorType < ARRAY_SIZE(hardware_errors) ? hardware_errors[fault->ErrorType] : 0);
}

static const char *fault_kind(const struct kfd_hsa_memory_exception_data *fault)
{
	if (fault->ErrorType)
		return "a hardware error";
	if (fault->failure.NoExecute)
		return "not executable";
	if (fault->failure.ReadOnly && !fault->failure.NotPresent)
		return "not writable";
	return "not mapped for the GPU";
}

static const char *fault_advice(const struct gpu *gpu, const struct kfd_hsa_memory_exception_data *fault)
{
	bool may_be_plain = fault->va && !fault->ErrorType && !fault->failure.NoExecute &&
	                    (fault->failure.NotPresent || !fault->failure.ReadOnly);
	return may_be_plain && gpu->agent.properties.sharing_on_request
	               ? "; a kernel may use a plain pointer, such as malloc's, only in a program started with "
	                 "HSA_XNACK=1"
	               : "";
}

void faults_take_page_fault(struct kfd *kfd, const struct kfd_hsa_memory_exception_data *fault)
{
	for_each_gpu (gpu, kfd) {
		if (gpu->id != fault->gpu_id)
			continue;
		char cause[CAUSE_BYTES];
		snprintf(cause, sizeof(cause),
		         "a memory fault in the page at %#llx (%s) has stopped all of this process's queues on the "
		         "GPU%s",
		         fault->va, fault_kind(fault), fault_advice(gpu, fault));
		lose(gpu, (hsa_status_t)HSA_STATUS_ERROR_MEMORY_FAULT, cause, fault->va, fault_reasons(fault));
	}
}

void faults_take_reset(struct gpu *gpu)
{
	lose(gpu, HSA_STATUS_ERROR_FATAL, "the GPU hung and was reset, and this process's queues are gone", 0,
	     (uint32_t)HSA_AMD_MEMORY_FAULT_HANG | HSA_AMD_MEMORY_FAULT_IMPRECISE);
}

hsa_status_t faults_check_gpu(const struct gpu *gpu)
{
	hsa_status_t loss = gpu->loss;
	return loss == HSA_STATUS_SUCCESS ? loss
	                                  : fail(loss, "%s; only a new process can use it again", gpu->loss_cause);
}
