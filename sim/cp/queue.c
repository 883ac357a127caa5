#include "sim/cp/queue.h"

#include <inttypes.h>

#include "sim/cp/doorbell.h"
#include "sim/cp/interrupts.h"
#include "sim/cp/packet.h"
#include "sim/cp/scheduler.h"
#include "sim/cp/slots.h"

bool queue_read(struct queue *queue, uint64_t address, void *out, size_t bytes)
{
	if (!page_table_read(&queue->gpu->memory.table, address, out, bytes)) {
		gpu_page_fault(queue->gpu, queue_site(queue));
		return false;
	}
	host_acquired(address);
	return true;
}

bool queue_write(struct queue *queue, uint64_t address, const void *data, size_t bytes)
{
	struct page_table *table = &queue->gpu->memory.table;
	if (page_table_translate(table, address, PAGE_WRITABLE))
		host_releasing(address);
	if (page_table_write(table, address, data, bytes))
		return true;
	gpu_page_fault(queue->gpu, queue_site(queue));
	return false;
}

bool queue_check_fine_grained(struct queue *queue, const char *role, enum page_flags needed, struct site site)
{
	const struct page *page = page_table_translate(&queue->gpu->memory.table, site.address, needed);
	if (!page)
		gpu_page_fault(queue->gpu, site);
	else if (page->flags & PAGE_COARSE)
		report_error(RULE_STALE_DATA, &site,
		             "the %s lies in coarse-grained memory, where host and GPU do not see each other's writes; "
		             "it must be fine-grained",
		             role);
	return page != NULL;
}

uint32_t queue_packet_capacity(const struct queue *queue)
{
	/* Before gfx9 the ring is mapped twice in a row, and its size is given as that of both. */
	return queue->ring_bytes / PACKET_BYTES / (chip_generation(session.chip) < 9 ? 2 : 1);
}

static bool check_field(const struct queue *queue, const char *name, uint64_t value, uint64_t expected)
{
	struct site site = queue_site(queue);
	if (value != expected)
		report_error(RULE_LAYOUT, &site, "amd_queue_t has %#" PRIx64 " for %s, which must be %#" PRIx64, value,
		             name, expected);
	return value == expected;
}

static bool check_structure(const struct queue *queue, const amd_queue_t *fields)
{
	const struct chip *chip = session.chip;
	uint64_t write_index = chip->doorbell == DOORBELL_LAST_INDEX
	                               ? QUEUE_FIELD(queue, write_dispatch_id)
	                               : QUEUE_FIELD(queue, max_legacy_doorbell_dispatch_id_plus_1);
	return check_field(queue, "its address modulo 64", queue->structure % AMD_QUEUE_ALIGN_BYTES, 0) &&
	       check_field(queue, "the write index's address", queue->write_index_address, write_index) &&
	       check_field(queue, "hsa_queue.base_address", (uintptr_t)fields->hsa_queue.base_address, queue->ring) &&
	       check_field(queue, "hsa_queue.size", fields->hsa_queue.size, queue_packet_capacity(queue)) &&
	       check_field(queue, "group_segment_aperture_base_hi", fields->group_segment_aperture_base_hi,
	                   chip_lds_aperture(chip) >> 32) &&
	       check_field(queue, "private_segment_aperture_base_hi", fields->private_segment_aperture_base_hi,
	                   chip_scratch_aperture(chip) >> 32) &&
	       check_field(queue, "max_cu_id", fields->max_cu_id, chip->cus - 1) &&
	       check_field(queue, "max_wave_id", fields->max_wave_id, chip_waves_per_cu(chip) - 1) &&
	       check_field(queue, "IS_PTR64", fields->queue_properties & AMD_QUEUE_PROPERTIES_IS_PTR64,
	                   AMD_QUEUE_PROPERTIES_IS_PTR64);
}

static bool check_shared_part(struct queue *queue, const char *role, uint64_t address, enum page_flags needed)
{
	struct site site = queue_site(queue);
	site.address = address;
	return queue_check_fine_grained(queue, role, needed, site);
}

bool queue_find_structure(struct queue *queue)
{
	uint32_t offset;
	if (!queue_read(queue, queue->read_index_address + sizeof(uint64_t), &offset, sizeof(offset)) ||
	    !check_field(queue, "read_dispatch_id_field_base_byte_offset", offset,
	                 offsetof(amd_queue_t, read_dispatch_id)))
		return false;
	queue->structure = queue->read_index_address - offset;

	amd_queue_t fields;
	if (!queue_read(queue, queue->structure, &fields, sizeof(fields)) || !check_structure(queue, &fields))
		return false;
	queue->copy.queue_properties = fields.queue_properties;
	queue->next_index = queue->rung_limit = queue->read_index = fields.read_dispatch_id;
	return check_shared_part(queue, "amd_queue_t", queue->structure, PAGE_WRITABLE) &&
	       check_shared_part(queue, "ring", queue->ring, PAGE_EXECUTABLE);
}

void queue_copy_fields(struct queue *queue)
{
	uint64_t structure = queue->read_index_address - offsetof(amd_queue_t, read_dispatch_id);
	page_table_read(&queue->gpu->memory.table, structure, &queue->copy, sizeof(queue->copy));
}

void queue_attach(struct gpu *gpu, struct queue *queue)
{
	queue->gpu = gpu;
	queue->cu_mask = UINT64_MAX;
	list_init(&queue->packets);
	list_init(&queue->saved_groups);
	doorbell_arm(queue);
	list_append(&gpu->queues, &queue->link);
	slots_admit(queue);
}

void queue_detach(struct queue *queue)
{
	scheduler_discard(queue);
	packets_discard(queue);
	slots_release(queue);
	list_remove(&queue->link);
}

void queue_send_exceptions(struct queue *queue, uint64_t exceptions)
{
	struct page_table *table = &queue->gpu->memory.table;
	struct save_area_header header;
	if (!page_table_read(table, queue->save_area, &header, sizeof(header)))
		return;
	/* It is the driver that writes the bits, through the CPU's page tables. */
	void *bits = (void *)header.exceptions_address;
	if (host_page_allows((void *)(header.exceptions_address & ~(PAGE_BYTES - 1)), true)) {
		exceptions |= host_load(bits, sizeof(exceptions));
		host_copy(bits, &exceptions, sizeof(exceptions));
	}
	events_set(queue->gpu->events, header.exception_event_id);
}

static uint64_t inactive_signal_code(enum queue_error error)
{
	static const uint32_t codes[] = {
		[QUEUE_ERROR_DIMENSIONS] = 2,
		[QUEUE_ERROR_GROUP_SEGMENT] = 4,
		[QUEUE_ERROR_CODE_OBJECT] = 8,
		[QUEUE_ERROR_PACKET_FORMAT] = 32,
		[QUEUE_ERROR_GROUP_SIZE] = 64,
		[QUEUE_ERROR_REGISTERS] = 128,
		[QUEUE_ERROR_VENDOR_PACKET] = 256,
		[QUEUE_ERROR_MEMORY_VIOLATION] = 1u << 29,
		[QUEUE_ERROR_ILLEGAL_INSTRUCTION] = 1u << 30,
	};
	return codes[error];
}

void queue_fail(struct queue *queue, enum queue_error error)
{
	if (queue->failed || queue->gpu->stopped)
		return;
	queue->failed = true;
	uint64_t signal;
	if (queue->gpu->exceptions_go_to_runtime && chip_generation(session.chip) >= 9)
		queue_send_exceptions(queue, UINT64_C(1) << (error - 1));
	else if (queue_read(queue, QUEUE_FIELD(queue, queue_inactive_signal), &signal, sizeof(signal)) && signal)
		signal_store(queue, signal, inactive_signal_code(error));
}
