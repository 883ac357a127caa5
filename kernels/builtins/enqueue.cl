/* Writes kernels and markers to device queues (kernels/abi/device_enqueue.h). compiler/backend/blocks.c makes the calls
 * of the functions whose names begin with __tandem. */
#include "kernels/abi/group_sizes.h"
#include "kernels/abi/host_kernel.h"
#include "kernels/builtins/device_events.h"

#define WORD_BYTES sizeof(ulong)
#define COMMAND_WORDS (sizeof(struct device_command) / WORD_BYTES)

#ifdef TARGET_HOST
#define MAX_GROUP_SIZE HOST_MAX_GROUP_SIZE
#define SUB_GROUP_SIZE HOST_SUB_GROUP_SIZE
#else
#define MAX_GROUP_SIZE GPU_MAX_GROUP_SIZE
#define SUB_GROUP_SIZE __builtin_amdgcn_wavefrontsize()
#endif

/* A command, as the kernel has given it. */
struct draft {
	union {
		struct device_command command;
		ulong words[COMMAND_WORDS];
	};
	const ulong *waits, *local_bytes;
	const uchar *captures;
	uint capture_bytes;
};

struct writer {
	global struct slot_pool *queue;
	uint family;
	struct queue_cell *cell;
	uint used_words;
};

static ulong take_cell(private struct writer *writer)
{
	uint slot = slot_pool_take(writer->queue, writer->family);
	writer->cell = (struct queue_cell *)slot_pool_slots(writer->queue) + slot;
	writer->used_words = 0;
	return slot;
}

static void put_word(private struct writer *writer, ulong word)
{
	struct queue_cell *cell = writer->cell;
	if (writer->used_words == CELL_WORDS)
		cell->next = take_cell(writer);
	writer->cell->words[writer->used_words++] = word;
}

/* The word at `index` of the whole command. A literal is packed, and may end within a word. */
static ulong word_of(const private struct draft *draft, uint index)
{
	if (index < COMMAND_WORDS)
		return draft->words[index];
	if ((index -= COMMAND_WORDS) < draft->command.wait_count)
		return draft->waits[index];
	if ((index -= draft->command.wait_count) < draft->command.local_count)
		return draft->local_bytes[index];
	uint start = (index - draft->command.local_count) * WORD_BYTES;
	ulong word = 0;
	for (uint i = 0; i < WORD_BYTES && start + i < draft->capture_bytes; i++)
		word |= (ulong)draft->captures[start + i] << i * CHAR_BIT;
	return word;
}

static bool is_valid_wait_list(const global struct outbox *outbox, const ulong *waits, uint count)
{
	if (!waits != !count)
		return false;
	for (uint i = 0; i < count; i++)
		if (!find_event(outbox, waits[i]))
			return false;
	return true;
}

static void hold_wait_list(const global struct outbox *outbox, const ulong *waits, uint count)
{
	for (uint i = 0; i < count; i++) {
		struct device_event *event = find_event(outbox, waits[i]);
		__atomic_fetch_add(&event->references, 1, __ATOMIC_RELAXED);
		__atomic_fetch_or(&event->state, EVENT_IS_AWAITED, __ATOMIC_RELAXED);
	}
}

/* The kernel's end publishes all of this to the host. */
__attribute__((noinline)) static int submit(global struct outbox *outbox, global struct slot_pool *queue,
                                            private struct draft *draft, ulong *event)
{
	__private struct device_command *command = &draft->command;
	if (!outbox || !queue)
		return CLK_INVALID_QUEUE;
	if (!is_valid_wait_list(outbox, draft->waits, command->wait_count))
		return CLK_INVALID_EVENT_WAIT_LIST;
	ulong words = COMMAND_WORDS + command->wait_count + command->local_count + command->capture_words;
	int cells = (words + CELL_WORDS - 1) / CELL_WORDS;
	if (!slot_pool_reserve(queue, cells))
		return CLK_DEVICE_QUEUE_FULL;
	if (event && !(command->event = __tandem_make_event(outbox, 2, 0))) {
		__atomic_fetch_add(&queue->room, cells, __ATOMIC_RELAXED);
		return CLK_EVENT_ALLOCATION_FAILURE;
	}
	hold_wait_list(outbox, draft->waits, command->wait_count);

	struct writer writer = { queue, outbox->family, 0, 0 };
	take_cell(&writer);
	command->previous = __atomic_exchange_n(&outbox->last_command, (ulong)writer.cell, __ATOMIC_RELAXED);
	for (uint i = 0; i < words; i++)
		put_word(&writer, word_of(draft, i));
	if (event) /* only now, since it may lie in the wait list */
		*event = command->event;
	return CLK_SUCCESS;
}

static bool read_range(private struct device_command *command, const ndrange_t *range, bool must_divide)
{
	if (range->workDimension < 1 || range->workDimension > MAX_WORK_DIM)
		return false;
	command->dimensions = range->workDimension;
	bool has_groups = range->localWorkSize[0];
	uint items = 1;
	for (uint d = 0; d < range->workDimension; d++) {
		size_t size = range->globalWorkSize[d], side = has_groups ? range->localWorkSize[d] : 1;
		if (size > UINT_MAX || range->globalWorkOffset[d] > ULONG_MAX - size)
			return false;
		if (!side || side > MAX_GROUP_SIZE || (must_divide && (uint)size % (uint)side))
			return false;
		command->offset[d] = range->globalWorkOffset[d];
		command->size[d] = size;
		command->group_size[d] = has_groups ? side : 0;
		items *= side;
	}
	return items <= MAX_GROUP_SIZE;
}

static int check_local_arguments(const global struct outbox *outbox, const ulong *sizes, uint count)
{
	ulong end = 0;
	for (uint i = 0; i < count; i++) {
		if (!sizes[i])
			return CLK_INVALID_ARG_SIZE;
		end = add_sat((end + BLOCK_LOCAL_ALIGNMENT - 1) & -BLOCK_LOCAL_ALIGNMENT, sizes[i]);
		if (outbox && end > outbox->local_memory_bytes)
			return CLK_OUT_OF_RESOURCES;
	}
	return CLK_SUCCESS;
}

int __tandem_enqueue_kernel(global struct slot_pool *queue, uint flags, const ndrange_t *range, uint wait_count,
                            const ulong *waits, ulong *event, uint block, const struct literal_header *literal,
                            uint local_count, const ulong *local_bytes, uint needs_uniform_groups)
{
	uint capture_bytes = literal->bytes - sizeof(*literal);
	struct draft draft = {
		.command = { .block = block,
		             .wait_count = wait_count,
		             .local_count = local_count,
		             .capture_words = (capture_bytes + WORD_BYTES - 1) / WORD_BYTES },
		.waits = waits,
		.local_bytes = local_bytes,
		.captures = (const uchar *)(literal + 1),
		.capture_bytes = capture_bytes,
	};
	if (flags > CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP)
		return CLK_ENQUEUE_FAILURE;
	if (!read_range(&draft.command, range, needs_uniform_groups))
		return CLK_INVALID_NDRANGE;
	if (literal->bytes > BLOCK_MAX_BYTES)
		return CLK_OUT_OF_RESOURCES;
	global struct outbox *outbox = __tandem_outbox();
	int error = check_local_arguments(outbox, local_bytes, local_count);
	return error ? error : submit(outbox, queue, &draft, event);
}

OVERLOAD int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t *waits, clk_event_t *event)
{
	struct draft draft = { .command = { .block = NO_BLOCK, .wait_count = wait_count },
		               .waits = (const ulong *)waits };
	if (!wait_count)
		return CLK_INVALID_EVENT_WAIT_LIST;
	return submit(__tandem_outbox(), (global struct slot_pool *)__builtin_astype(queue, ulong), &draft,
	              (ulong *)event);
}

OVERLOAD queue_t get_default_queue(void)
{
	global struct outbox *outbox = __tandem_outbox();
	return __builtin_astype(outbox ? outbox->default_queue : 0, queue_t);
}

/* Every block has the same answers. */
uint __tandem_block_group_size(void)
{
	return MAX_GROUP_SIZE;
}

uint __tandem_block_group_size_multiple(void)
{
	return SUB_GROUP_SIZE;
}

/* If the range leaves the size to the host, this is the most that it can choose. */
static uint items_in_group(const ndrange_t *range)
{
	const size_t *sides = range->localWorkSize[0] ? range->localWorkSize : range->globalWorkSize;
	uint items = 1;
	for (uint d = 0; d < range->workDimension && d < MAX_WORK_DIM; d++)
		items *= min(sides[d], (size_t)MAX_GROUP_SIZE);
	return min(items, (uint)MAX_GROUP_SIZE);
}

uint __tandem_block_sub_group_size(const ndrange_t *range)
{
	return min(items_in_group(range), (uint)SUB_GROUP_SIZE);
}

uint __tandem_block_sub_group_count(const ndrange_t *range)
{
	return (items_in_group(range) + SUB_GROUP_SIZE - 1) / SUB_GROUP_SIZE;
}
