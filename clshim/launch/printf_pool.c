#include "clshim/launch/printf_pool.h"

#include "clshim/api/limits.h"
#include "clshim/launch/printf.h"
#include "clshim/platform/shared_memory.h"
#include "clshim/scheduler/keeper.h"
#include "clshim/scheduler/scheduler.h"
#include "util/clock.h"

#define MAX_BUFFERS MAX_RINGS_PER_DEVICE
#define MAX_KEPT_BUFFERS 4
#define SHORTEST_PAUSE_NS (100 * NS_PER_US)
#define LONGEST_PAUSE_NS (10 * NS_PER_MS)

struct printf_slot {
	struct printf_reader reader; /* under `print_lock`; it has no buffer while the slot is vacant */
	bool is_taken, has_buffer;
};

static void serve(struct task *task);

/* For the slots' flags and all that follows them. The other lock is held while standard output may block. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, print_lock = PTHREAD_MUTEX_INITIALIZER;
static struct printf_slot slots[MAX_BUFFERS];
static uint32_t taken_count, spare_count;
static struct list waiting = LIST_INITIALIZER(waiting);
static struct task service = { LIST_INITIALIZER(service.link), serve };

static struct printf_slot *take_slot(bool with_buffer)
{
	for (struct printf_slot *slot = slots; slot < slots + MAX_BUFFERS; slot++) {
		if (!slot->is_taken && slot->has_buffer == with_buffer) {
			slot->is_taken = true;
			taken_count++;
			spare_count -= with_buffer;
			return slot;
		}
	}
	return NULL;
}

static void grant(struct printf_claim *claim, struct printf_slot *slot)
{
	claim->slot = slot;
	claim->buffer = slot ? slot->reader.buffer : NULL;
}

bool printf_pool_claim(struct printf_claim *claim, cl_event command)
{
	*claim = (struct printf_claim){ .command = command };
	pthread_mutex_lock(&lock);
	struct printf_slot *slot = list_empty(&waiting) ? take_slot(true) : NULL;
	grant(claim, slot);
	if (!slot)
		list_append(&waiting, &claim->link);
	pthread_mutex_unlock(&lock);
	crews_post(&print_crew, &service);
	return slot;
}

static void give_slot(struct printf_slot *slot, bool has_buffer)
{
	pthread_mutex_lock(&lock);
	slot->is_taken = false;
	slot->has_buffer = has_buffer;
	taken_count--;
	spare_count += has_buffer;
	pthread_mutex_unlock(&lock);
}

static bool add_buffer(struct printf_slot *slot)
{
	void *buffer;
	if (shared_memory_allocate(GRAIN_FINE, PRINTF_BUFFER_BYTES, CL_OUT_OF_RESOURCES, &buffer) != CL_SUCCESS)
		return false;
	pthread_mutex_lock(&print_lock);
	printf_reader_open(&slot->reader, buffer, PRINTF_BUFFER_BYTES);
	pthread_mutex_unlock(&print_lock);
	return true;
}

/* False if nobody waits, or all buffers are taken. */
static bool serve_one_waiting(void)
{
	pthread_mutex_lock(&lock);
	struct printf_claim *claim = list_first(&waiting, struct printf_claim, link);
	struct printf_slot *slot = claim ? take_slot(spare_count) : NULL;
	bool has_buffer = slot && slot->has_buffer;
	if (slot)
		list_remove(&claim->link);
	pthread_mutex_unlock(&lock);
	if (!slot)
		return false;
	if (has_buffer || add_buffer(slot))
		grant(claim, slot);
	else
		give_slot(slot, false);
	scheduler_resume(claim->command);
	return true;
}

static bool drain_all(void)
{
	bool has_printed = false;
	for (struct printf_slot *slot = slots; slot < slots + MAX_BUFFERS; slot++) {
		pthread_mutex_lock(&print_lock);
		has_printed |= slot->reader.buffer && printf_reader_drain(&slot->reader, stdout);
		pthread_mutex_unlock(&print_lock);
	}
	return has_printed;
}

/* One round. While kernels run it comes again, the sooner the more they print. */
static void serve(struct task *task)
{
	static uint64_t pause_ns = SHORTEST_PAUSE_NS;
	bool has_served = false;
	while (serve_one_waiting())
		has_served = true;
	bool has_printed = drain_all();
	pthread_mutex_lock(&lock);
	bool is_needed = taken_count || !list_empty(&waiting);
	pause_ns = has_printed || has_served || !is_needed ? SHORTEST_PAUSE_NS : MIN(2 * pause_ns, LONGEST_PAUSE_NS);
	pthread_mutex_unlock(&lock);
	if (is_needed) {
		sleep_ns(pause_ns);
		crews_post(&print_crew, task);
	}
}

bool printf_pool_finish(struct printf_claim *claim)
{
	struct printf_slot *slot = claim->slot;
	if (!slot)
		return true;
	pthread_mutex_lock(&lock);
	bool keeps = spare_count < MAX_KEPT_BUFFERS || !list_empty(&waiting);
	pthread_mutex_unlock(&lock);

	pthread_mutex_lock(&print_lock);
	bool is_complete = printf_reader_finish(&slot->reader, stdout);
	if (!keeps)
		slot->reader.buffer = NULL;
	pthread_mutex_unlock(&print_lock);
	if (!keeps)
		shared_memory_free(claim->buffer);
	give_slot(slot, keeps);
	return is_complete;
}
