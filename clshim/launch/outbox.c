/* A kernel that has gone astray may have written anything, so no address or count is taken on trust. */
#include "clshim/launch/outbox.h"

#include "clshim/api/limits.h"
#include "clshim/commands/slot_pool.h"
#include "clshim/platform/shared_memory.h"

#define OUTBOXES_PER_SLAB 1024
#define COMMAND_WORDS (sizeof(struct device_command) / sizeof(uint64_t))
#define DAMAGED "a kernel has overwritten a command in a device queue, or used a queue that it was not given"

/* Outboxes and the pool of events are made when first needed, and kept for good. */
union spare {
	struct outbox outbox;
	union spare *next;
	char line[CACHE_LINE_BYTES];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static union spare *spares;
static struct slot_pool *events;
static uint32_t last_family;

cl_int heritage_begin(struct heritage *heritage)
{
	pthread_mutex_lock(&lock);
	cl_int error = events ? CL_SUCCESS : slot_pool_create(DEVICE_EVENTS, sizeof(struct device_event), &events);
	heritage->events = events;
	heritage->family = last_family = MAX(last_family + 1, NO_OWNER + 1);
	pthread_mutex_unlock(&lock);
	return error;
}

static cl_int add_spares(void)
{
	TRY(shared_memory_allocate(GRAIN_FINE, OUTBOXES_PER_SLAB * sizeof(*spares), CL_OUT_OF_RESOURCES,
	                           (void **)&spares));
	for (size_t i = 0; i < OUTBOXES_PER_SLAB; i++)
		spares[i].next = i + 1 < OUTBOXES_PER_SLAB ? &spares[i + 1] : NULL;
	return CL_SUCCESS;
}

cl_int outbox_take(const struct heritage *heritage, struct outbox **out)
{
	pthread_mutex_lock(&lock);
	cl_int error = spares ? CL_SUCCESS : add_spares();
	union spare *spare = spares;
	spares = spare ? spare->next : NULL;
	pthread_mutex_unlock(&lock);
	if (!spare)
		return error;
	spare->outbox = (struct outbox){
		.default_queue = heritage->default_queue ? (uintptr_t)heritage->default_queue->cells : 0,
		.events = (uintptr_t)heritage->events,
		.family = heritage->family,
		.local_memory_bytes = heritage->device->local_memory_bytes,
	};
	*out = &spare->outbox;
	return CL_SUCCESS;
}

void outbox_give(struct outbox *outbox)
{
	if (!outbox)
		return;
	pthread_mutex_lock(&lock);
	((union spare *)outbox)->next = spares;
	spares = (union spare *)outbox;
	pthread_mutex_unlock(&lock);
}

static struct queue_cell *cells_of(cl_command_queue queue)
{
	return slot_pool_slots(queue->cells);
}

static cl_command_queue find_queue(const struct heritage *heritage, uint64_t address, uint64_t *slot)
{
	for (size_t i = 0; i < heritage->queue_count; i++) {
		cl_command_queue queue = heritage->queues[i];
		*slot = (address - (uintptr_t)cells_of(queue)) / sizeof(struct queue_cell);
		if (*slot < queue->cells->slot_count)
			return queue;
	}
	return NULL;
}

static bool fits_program(const struct device_command *command, const struct module *module)
{
	return command->block == NO_BLOCK ||
	       (command->block < module->block_count && command->dimensions <= DIMENSIONS &&
	        command->local_count + 1u == module->blocks[command->block].explicit_count &&
	        command->capture_words * sizeof(uint64_t) <= BLOCK_MAX_BYTES);
}

const char *request_read(const struct heritage *heritage, uint64_t address, struct request *request)
{
	uint64_t slot;
	cl_command_queue queue = request->queue = find_queue(heritage, address, &slot);
	if (!queue)
		return DAMAGED;
	struct device_command *command = &request->command;
	memcpy(command, cells_of(queue)[slot].words, sizeof(*command));
	size_t count = divide_up(COMMAND_WORDS + command->wait_count + command->local_count + command->capture_words,
	                         CELL_WORDS);
	if (count > queue->cells->slot_count || !fits_program(command, heritage->module))
		return DAMAGED;
	if (!(request->cells = reallocarray(NULL, count, (1 + CELL_WORDS) * sizeof(uint64_t))))
		return "the host is out of memory";
	uint64_t *words = request->cells + count;
	request->waits = words + COMMAND_WORDS;
	request->local_bytes = request->waits + command->wait_count;
	request->captures = request->local_bytes + command->local_count;

	for (; request->cell_count < count; slot = cells_of(queue)[slot].next) {
		if (slot > UINT32_MAX || !slot_pool_belongs(queue->cells, slot, heritage->family))
			return DAMAGED;
		struct queue_cell *cell = &cells_of(queue)[slot];
		memcpy(words + request->cell_count * CELL_WORDS, cell->words, sizeof(cell->words));
		memset(cell->words, 0xff, sizeof(*command)); /* so that a list which comes back here ends */
		request->cells[request->cell_count++] = slot;
	}
	return NULL;
}

void request_free(const struct heritage *heritage, struct request *request)
{
	for (size_t i = 0; i < request->cell_count; i++)
		if (slot_pool_belongs(request->queue->cells, request->cells[i], heritage->family))
			slot_pool_give(request->queue->cells, request->cells[i]);
	free(request->cells);
	request->cells = NULL;
	request->cell_count = 0;
}
