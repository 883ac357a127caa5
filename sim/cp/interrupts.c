#include "sim/cp/interrupts.h"

#include <hsa/amd_hsa_signal.h>
#include <stdlib.h>

#include "util/clock.h"

#define LONGEST_DELAY_NS (3 * NS_PER_MS)
#define NO_EVENT_ID UINT32_MAX

#define SIGNAL_FIELD(signal, field) ((signal) + offsetof(amd_signal_t, field))

struct late_interrupt {
	struct list link;
	uint64_t due_ns;
	uint32_t event_id;
};

void interrupts_raise(struct gpu *gpu, uint32_t event_id)
{
	gpu->counts.interrupts++;
	if (session_injects(INJECT_LOST_INTERRUPTS))
		return;
	struct late_interrupt *pending = list_first(&gpu->late_interrupts, struct late_interrupt, link);
	if (pending && session_injects(INJECT_MERGED_INTERRUPTS)) {
		pending->event_id = NO_EVENT_ID;
		return;
	}
	bool delay = session_injects(INJECT_LATE_INTERRUPTS) || session_injects(INJECT_MERGED_INTERRUPTS);
	struct late_interrupt *late = delay ? malloc(sizeof(*late)) : NULL;
	if (!late) {
		events_interrupt(gpu->events, event_id);
		return;
	}
	late->due_ns = clock_now_ns() + random_below(&gpu->random, LONGEST_DELAY_NS);
	late->event_id = event_id;
	list_append(&gpu->late_interrupts, &late->link);
}

uint64_t interrupts_next_due(const struct gpu *gpu)
{
	const struct late_interrupt *first = list_first(&gpu->late_interrupts, struct late_interrupt, link);
	return first ? first->due_ns : NO_DEADLINE;
}

bool interrupts_deliver_late(struct gpu *gpu, uint64_t now_ns)
{
	if (now_ns < interrupts_next_due(gpu))
		return false;
	struct late_interrupt *first = list_first(&gpu->late_interrupts, struct late_interrupt, link);
	list_remove(&first->link);
	events_interrupt(gpu->events, first->event_id);
	free(first);
	return true;
}

/* The mailbox is read first: a runtime that attaches an event late writes it last. */
static bool read_event(struct queue *queue, uint64_t signal, uint64_t *mailbox, uint32_t *event_id)
{
	return queue_read(queue, SIGNAL_FIELD(signal, event_mailbox_ptr), mailbox, sizeof(*mailbox)) &&
	       queue_read(queue, SIGNAL_FIELD(signal, event_id), event_id, sizeof(*event_id));
}

static bool is_mailbox_of(struct gpu *gpu, uint64_t mailbox, uint32_t event_id)
{
	const struct page *page = page_table_translate(&gpu->memory.table, mailbox, PAGE_WRITABLE);
	if (!page || !gpu->events->slots || event_id >= KFD_SIGNAL_EVENT_LIMIT)
		return false;
	/* Under an IOMMU the mailboxes are reached through the CPU's own mapping, and only the offset can be compared.
	 */
	if (page->flags & PAGE_BORROWED)
		return session.driver->shared_node && mailbox % PAGE_BYTES == event_id * sizeof(uint64_t) % PAGE_BYTES;
	return page->host + mailbox % PAGE_BYTES == (uint8_t *)&gpu->events->slots[event_id];
}

bool signal_check(struct queue *queue, uint64_t signal, const char *role, struct site site)
{
	site.address = signal;
	if (signal % AMD_SIGNAL_ALIGN_BYTES) {
		report_error(RULE_LAYOUT, &site, "the %s is not aligned to %d bytes", role, AMD_SIGNAL_ALIGN_BYTES);
		return false;
	}
	if (!queue_check_fine_grained(queue, role, PAGE_READABLE, site))
		return false;
	uint64_t mailbox;
	uint32_t event_id;
	if (!read_event(queue, signal, &mailbox, &event_id))
		return false;
	if (mailbox && !is_mailbox_of(queue->gpu, mailbox, event_id))
		report_error(RULE_WAKE_UP, &site, "the %s names event %u but another mailbox, so no sleeper would wake",
		             role, event_id);
	return true;
}

bool signal_load(struct queue *queue, uint64_t signal, uint64_t *value)
{
	return queue_read(queue, SIGNAL_FIELD(signal, value), value, sizeof(*value));
}

static bool notify(struct queue *queue, uint64_t signal)
{
	uint64_t mailbox;
	uint32_t event_id;
	if (!read_event(queue, signal, &mailbox, &event_id))
		return false;
	if (!mailbox)
		return true;
	uint64_t letter = event_id;
	if (!queue_write(queue, mailbox, &letter, sizeof(letter)))
		return false;
	interrupts_raise(queue->gpu, event_id);
	return true;
}

bool signal_store(struct queue *queue, uint64_t signal, uint64_t value)
{
	if (!queue_write(queue, SIGNAL_FIELD(signal, value), &value, sizeof(value)))
		return false;
	/* The value must be visible before the mailbox is read, or a sleeper that attaches its event now is missed. */
	__builtin_ia32_mfence();
	return notify(queue, signal);
}

static uint64_t minus_one(uint64_t old, const void *operands)
{
	(void)operands;
	return old - 1;
}

bool signal_decrement(struct queue *queue, uint64_t signal)
{
	struct atomic_update update = {
		.address = SIGNAL_FIELD(signal, value),
		.bytes = sizeof(uint64_t),
		.apply = minus_one,
	};
	if (memory_atomic(&queue->gpu->memory, &update))
		return notify(queue, signal);
	gpu_page_fault(queue->gpu, queue_site(queue));
	return false;
}
