#include "sim/cp/dispatch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/cp/kernel_name.h"
#include "sim/cp/scratch.h"

#define DESCRIPTOR_ALIGNMENT 64
#define ENTRY_ALIGNMENT 256
#define KERNARG_ALIGNMENT 16
#define MAX_GROUP_ITEMS 1024
#define LDS_GRANULE_BYTES 512

/* Groups start in a shuffled order within each run of this many, which keeps the L2 model's pages in use. */
#define SHUFFLE_WINDOW 2048

struct site dispatch_site(struct dispatch *dispatch)
{
	if (!*dispatch->kernel_name)
		kernel_name_find(&dispatch->packet->queue->gpu->memory, dispatch->packet->kernel.kernel_object,
		                 dispatch->kernel_name, sizeof(dispatch->kernel_name));
	struct site site = packet_site(dispatch->packet);
	site.kernel = dispatch->kernel_name;
	return site;
}

bool dispatch_reads_packet(const struct dispatch *dispatch)
{
	return dispatch->state.descriptor.properties & WANTS_PACKET;
}

static void read_geometry(const hsa_kernel_dispatch_packet_t *kernel, uint32_t grid[3], uint32_t group[3])
{
	grid[0] = kernel->grid_size_x;
	grid[1] = kernel->grid_size_y;
	grid[2] = kernel->grid_size_z;
	group[0] = kernel->workgroup_size_x;
	group[1] = kernel->workgroup_size_y;
	group[2] = kernel->workgroup_size_z;
}

static bool check_geometry(struct dispatch *dispatch)
{
	const struct packet *packet = dispatch->packet;
	uint32_t grid[3], group[3], dimensions = packet->kernel.setup;
	read_geometry(&packet->kernel, grid, group);
	if (dimensions < 1 || dimensions > 3)
		return packet_reject(packet, RULE_PACKET, QUEUE_ERROR_DIMENSIONS,
		                     "a dispatch cannot have %u dimensions", dimensions);
	uint64_t items = (uint64_t)group[0] * group[1] * group[2];
	if (!items || items > MAX_GROUP_ITEMS)
		return packet_reject(packet, RULE_PACKET, QUEUE_ERROR_GROUP_SIZE,
		                     "a work-group cannot be %u x %u x %u work-items", group[0], group[1], group[2]);

	dispatch->group_count = 1;
	for (uint32_t axis = 0; axis < 3; axis++) {
		dispatch->groups_in[axis] = divide_up(grid[axis], group[axis]);
		if (!grid[axis] || (axis >= dimensions && (grid[axis] != 1 || group[axis] != 1)) ||
		    __builtin_mul_overflow(dispatch->group_count, dispatch->groups_in[axis], &dispatch->group_count))
			return packet_reject(
			        packet, RULE_PACKET, QUEUE_ERROR_DIMENSIONS,
			        "a grid of %u x %u x %u in groups of %u x %u x %u does not have %u dimensions", grid[0],
			        grid[1], grid[2], group[0], group[1], group[2], dimensions);
	}
	return true;
}

static bool check_alignment(const struct packet *packet, const char *what, uint64_t address, unsigned alignment)
{
	return address % alignment == 0 ||
	       packet_reject(packet, RULE_LAYOUT, QUEUE_ERROR_CODE_OBJECT,
	                     "%s at %#" PRIx64 " must be aligned to %u bytes", what, address, alignment);
}

static bool read_descriptor(struct dispatch *dispatch)
{
	const struct packet *packet = dispatch->packet;
	struct gpu *gpu = packet->queue->gpu;
	uint64_t address = packet->kernel.kernel_object;
	if (!address)
		return packet_reject(packet, RULE_PACKET, QUEUE_ERROR_CODE_OBJECT, "the kernel object is null");
	if (!check_alignment(packet, "the kernel descriptor", address, DESCRIPTOR_ALIGNMENT))
		return false;
	if (!memory_read(&gpu->memory, address, &dispatch->state.descriptor, sizeof(dispatch->state.descriptor))) {
		gpu_page_fault(gpu, packet_site(packet));
		return false;
	}
	return check_alignment(packet, "the kernel's entry", address + dispatch->state.descriptor.entry_offset,
	                       ENTRY_ALIGNMENT) &&
	       check_alignment(packet, "the kernel's arguments", (uintptr_t)packet->kernel.kernarg_address,
	                       KERNARG_ALIGNMENT);
}

static bool check_resources(struct dispatch *dispatch)
{
	const struct packet *packet = dispatch->packet;
	const hsa_kernel_dispatch_packet_t *kernel = &packet->kernel;
	const struct kernel_descriptor *descriptor = &dispatch->state.descriptor;
	if (kernel->group_segment_size > LDS_BYTES_PER_CU)
		return packet_reject(packet, RULE_PACKET, QUEUE_ERROR_GROUP_SEGMENT,
		                     "a work-group cannot have %u bytes of LDS", kernel->group_segment_size);
	if (kernel->group_segment_size < descriptor->group_segment_bytes)
		return packet_reject(packet, RULE_SEGMENTS, QUEUE_ERROR_GROUP_SEGMENT,
		                     "the packet gives %u bytes of LDS to a kernel that needs %u",
		                     kernel->group_segment_size, descriptor->group_segment_bytes);
	if (kernel->private_segment_size < descriptor->private_segment_bytes)
		return packet_reject(packet, RULE_SEGMENTS, QUEUE_ERROR_MEMORY_VIOLATION,
		                     "the packet gives %u bytes of scratch to a kernel that needs %u",
		                     kernel->private_segment_size, descriptor->private_segment_bytes);

	bool is_rdna = chip_generation(session.chip) >= 10;
	dispatch->lanes_per_wave = descriptor_lanes(descriptor, is_rdna);
	uint32_t items = (uint32_t)kernel->workgroup_size_x * kernel->workgroup_size_y * kernel->workgroup_size_z;
	uint32_t waves = divide_up(items, dispatch->lanes_per_wave);
	uint32_t vgprs = descriptor_vgprs(descriptor, dispatch->lanes_per_wave);
	dispatch->footprint = (struct footprint){
		.waves = waves,
		.vgpr_bytes = waves * vgprs * dispatch->lanes_per_wave * sizeof(uint32_t),
		.lds_bytes = align_up(kernel->group_segment_size, LDS_GRANULE_BYTES),
	};
	/* From gfx10 on, a group may spread over two CUs. */
	if (dispatch->footprint.vgpr_bytes > session.chip->vgpr_bytes_per_cu * (is_rdna ? 2 : 1))
		return packet_reject(packet, RULE_PACKET, QUEUE_ERROR_REGISTERS,
		                     "%u work-items of this kernel need more registers than a CU has", items);
	return true;
}

static bool has_core(const struct packet *packet)
{
	struct gpu *gpu = packet->queue->gpu;
	if (gpu->core)
		return true;
	if (*gpu->core_problem)
		return packet_reject(packet, RULE_INSTRUCTION, QUEUE_ERROR_CODE_OBJECT, "%s", gpu->core_problem);
	gpu->wants_core = true;
	return false;
}

static bool inject_failure(const struct packet *packet)
{
	struct gpu *gpu = packet->queue->gpu;
	gpu->counts.dispatches++;
	if (gpu->counts.dispatches == session.settings.injected[INJECT_PAGE_FAULT]) {
		report_injection(INJECT_PAGE_FAULT, "dispatch %" PRIu64 " faults", gpu->counts.dispatches);
		gpu_stop_for_fault(gpu,
		                   (struct fault){ .address = packet->kernel.kernel_object, .needed = PAGE_READABLE });
	} else if (gpu->counts.dispatches == session.settings.injected[INJECT_RESET]) {
		report_injection(INJECT_RESET, "the GPU is reset at dispatch %" PRIu64, gpu->counts.dispatches);
		gpu_reset(gpu);
	} else if (gpu->counts.dispatches == session.settings.injected[INJECT_CARD_RESET]) {
		report_injection(INJECT_CARD_RESET, "the card is reset at dispatch %" PRIu64, gpu->counts.dispatches);
		events_gpu_reset(gpu->events, CARD_GPU_ID);
	}
	return gpu->stopped;
}

/* Each launch looks afresh at what the host may have changed. */
static void begin_launch(const struct packet *packet)
{
	struct gpu *gpu = packet->queue->gpu;
	/* However long earlier kernels polled, this one gets the same turns from the same seed. */
	gpu->random.state = random_next(&(struct random){ session.settings.seed }) + gpu->counts.dispatches;
	page_table_flush(&gpu->memory.table);
	packet_acquire(packet);
	gpu->memory.l2.launch++;
	/* Decoded again, stale lines are reported when a wave reaches them. */
	if (icache_compare(&gpu->icache, &gpu->memory))
		isa_core_invalidate_code(gpu->core);
}

bool dispatch_create(struct packet *packet)
{
	if (!has_core(packet) || inject_failure(packet))
		return false;
	struct dispatch *dispatch = calloc(1, sizeof(*dispatch));
	if (!dispatch)
		return false;
	dispatch->packet = packet;
	packet->dispatch = dispatch;
	l1_invalidate(&dispatch->scalar_cache);
	begin_launch(packet);
	return check_geometry(dispatch) && read_descriptor(dispatch) && check_resources(dispatch);
}

static void describe_to_cores(struct dispatch *dispatch)
{
	const struct packet *packet = dispatch->packet;
	const struct queue *queue = packet->queue;
	struct isa_dispatch *state = &dispatch->state;
	state->kernel_object = packet->kernel.kernel_object;
	state->packet_address = packet->address;
	state->queue_address = queue->structure;
	state->kernarg_address = (uintptr_t)packet->kernel.kernarg_address;
	state->dispatch_id = packet->index;
	state->group_segment_bytes = packet->kernel.group_segment_size;
	state->private_segment_bytes = packet->kernel.private_segment_size;
	state->hidden_private_base = queue->gpu->hidden_private_base;
	state->lds_aperture = chip_lds_aperture(session.chip);
	state->scratch_aperture = chip_scratch_aperture(session.chip);
	state->trap_handler = queue->gpu->trap_handler;
	state->trap_memory = queue->gpu->trap_memory;
	state->doorbell_id = queue->id;
	state->gws = queue->gpu->gws_queue == queue ? queue->gpu->gws : NULL;
}

static bool read_kernargs(const struct dispatch *dispatch, uint8_t *out, uint32_t bytes)
{
	return page_table_read(&dispatch->packet->queue->gpu->memory.table, dispatch->state.kernarg_address, out,
	                       bytes);
}

static void choose_group_order(struct dispatch *dispatch)
{
	/* Primes above the window's size, so that each visits every group of any window once. */
	static const uint32_t strides[] = { 2053, 2311, 2687, 3001, 3323, 3709, 4093 };
	struct random *random = &dispatch->packet->queue->gpu->random;
	dispatch->order_stride = strides[random_below(random, ARRAY_SIZE(strides))];
	dispatch->order_offset = random_below(random, SHUFFLE_WINDOW);
}

bool dispatch_prepare(struct dispatch *dispatch)
{
	if (dispatch->is_prepared)
		return true;
	if (!scratch_provide(dispatch))
		return false;
	describe_to_cores(dispatch);
	choose_group_order(dispatch);
	uint32_t bytes = MIN(dispatch->state.descriptor.kernarg_bytes, WATCHED_KERNARG_BYTES);
	if (read_kernargs(dispatch, dispatch->kernargs_at_launch, bytes))
		dispatch->watched_kernarg_bytes = bytes;
	if (session.settings.logged[LOG_PACKETS])
		session_log(LOG_PACKETS, "queue %u, packet %" PRIu64 ": kernel %s, %" PRIu64 " groups of %u waves",
		            dispatch->packet->queue->id, dispatch->packet->index, dispatch_site(dispatch).kernel,
		            dispatch->group_count, dispatch->footprint.waves);
	dispatch->is_prepared = true;
	return true;
}

void dispatch_next_group(const struct dispatch *dispatch, struct isa_group_shape *shape)
{
	uint64_t place = dispatch->launched_groups % SHUFFLE_WINDOW;
	uint64_t window_start = dispatch->launched_groups - place;
	uint64_t window_size = MIN(SHUFFLE_WINDOW, dispatch->group_count - window_start);
	uint64_t number = window_start + (place * dispatch->order_stride + dispatch->order_offset) % window_size;

	uint32_t grid[3], group[3];
	read_geometry(&dispatch->packet->kernel, grid, group);
	for (int axis = 0; axis < 3; axis++) {
		shape->id[axis] = number % dispatch->groups_in[axis];
		shape->size[axis] = MIN(group[axis], grid[axis] - shape->id[axis] * group[axis]);
		number /= dispatch->groups_in[axis];
	}
}

static void check_left_alone(struct dispatch *dispatch)
{
	const struct packet *packet = dispatch->packet;
	uint8_t now[WATCHED_KERNARG_BYTES];
	uint64_t changed_at = 0;
	const char *what = NULL;
	if (!read_kernargs(dispatch, now, dispatch->watched_kernarg_bytes) ||
	    memcmp(now, dispatch->kernargs_at_launch, dispatch->watched_kernarg_bytes) != 0) {
		what = "the kernel's arguments were";
		changed_at = dispatch->state.kernarg_address;
	} else if (packet->holds_slot && queue_read(packet->queue, packet->address, now, PACKET_BYTES) &&
	           memcmp(now + sizeof(packet->header), (const char *)packet->dwords + sizeof(packet->header),
	                  PACKET_BYTES - sizeof(packet->header)) != 0) {
		what = "the packet's slot was";
		changed_at = packet->address;
	}
	if (!what)
		return;
	struct site site = dispatch_site(dispatch);
	site.address = changed_at;
	report_error(RULE_IN_FLIGHT, &site, "%s changed before the kernel had ended; waves may read them at any time",
	             what);
}

void dispatch_finish_group(struct dispatch *dispatch)
{
	if (++dispatch->finished_groups < dispatch->group_count)
		return;
	check_left_alone(dispatch);
	packet_complete(dispatch->packet);
}
