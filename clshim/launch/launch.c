/* A kernel launch: a snapshot of the arguments when it is enqueued, and a dispatch packet when its turn comes. */
#include "clshim/launch/launch.h"

#include <hsa/amd_hsa_queue.h>
#include <stdio.h>

#include "clshim/api/limits.h"
#include "clshim/channels/kept.h"
#include "clshim/commands/enqueue.h"
#include "clshim/launch/family.h"
#include "clshim/launch/grid.h"
#include "clshim/launch/printf_pool.h"
#include "clshim/memory/mem.h"
#include "clshim/program/kernel.h"

struct launch {
	const struct kernel_code *code;
	struct grid grid;
	uint32_t group_segment_bytes;
	uint64_t tenant; /* for the CPU agent, as tandem/hsa_ext.h says; 0 for a GPU */
	struct printf_claim printf;
	struct outbox *outbox;
	uint32_t literal_bytes; /* of a block, which gets its literal behind its arguments */
	size_t indirect_bytes;
	char arguments[]; /* the explicit ones, as the kernel wants them, and then the literal or the indirect pointers
	                   */
};

static uint64_t hidden_value(const struct hidden_argument *argument, const struct launch *launch,
                             const amd_queue_t *queue)
{
	const struct grid *grid = &launch->grid;
	uint32_t d = argument->dimension;
	switch (argument->kind) {
	case HIDDEN_BLOCK_COUNT:
		return grid->size[d] / grid->group_size[d];
	case HIDDEN_GROUP_SIZE:
		return grid->group_size[d];
	case HIDDEN_REMAINDER:
		return grid->size[d] % grid->group_size[d];
	case HIDDEN_GLOBAL_OFFSET:
		return grid->offset[d];
	case HIDDEN_GRID_DIMENSIONS:
		return grid->dimensions;
	case HIDDEN_PRINTF_BUFFER:
		return (uintptr_t)launch->printf.buffer;
	case HIDDEN_OUTBOX:
		return (uintptr_t)launch->outbox;
	case HIDDEN_DYNAMIC_GROUP_BYTES:
		return launch->group_segment_bytes - launch->code->group_segment_bytes;
	case HIDDEN_PRIVATE_BASE:
		return queue->private_segment_aperture_base_hi;
	case HIDDEN_SHARED_BASE:
		return queue->group_segment_aperture_base_hi;
	case HIDDEN_QUEUE:
		return (uintptr_t)queue;
	default:
		return 0;
	}
}

/* Most arguments are as in the last launch that lay here. A line that is not written stays in the device's cache. */
static void update(void *place, const void *bytes, size_t size)
{
	if (memcmp(place, bytes, size) != 0)
		memcpy(place, bytes, size);
}

static uint32_t literal_offset(const struct kernel_code *code)
{
	return align_up(code->kernarg_bytes, MEMORY_ALIGNMENT);
}

static void write_literal(const struct launch *launch, char *kernarg)
{
	char *literal = kernarg + literal_offset(launch->code);
	memcpy(literal, launch->arguments + launch->code->explicit_bytes, launch->literal_bytes);
	memcpy(kernarg, (void *)&literal, sizeof(literal));
}

static cl_int write_dispatch(void *work, const hsa_queue_t *queue, hsa_kernel_dispatch_packet_t *packet, void *kernarg)
{
	struct launch *launch = work;
	const struct kernel_code *code = launch->code;
	if (code->prints && !launch->printf.buffer)
		return CL_OUT_OF_RESOURCES;

	update(kernarg, launch->arguments, code->explicit_bytes);
	for (uint32_t i = 0; i < code->hidden_count; i++) {
		const struct hidden_argument *hidden = &code->hidden[i];
		uint64_t value = hidden_value(hidden, launch, (const amd_queue_t *)queue);
		update((char *)kernarg + hidden->offset, &value, MIN(hidden->size, sizeof(value)));
	}
	if (launch->literal_bytes)
		write_literal(launch, kernarg);

	const struct grid *grid = &launch->grid;
	*packet = (hsa_kernel_dispatch_packet_t){
		.setup = grid->dimensions << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
		.workgroup_size_x = grid->group_size[0],
		.workgroup_size_y = grid->group_size[1],
		.workgroup_size_z = grid->group_size[2],
		.grid_size_x = grid->size[0],
		.grid_size_y = grid->size[1],
		.grid_size_z = grid->size[2],
		.private_segment_size = code->private_segment_bytes,
		.group_segment_size = launch->group_segment_bytes,
		.kernel_object = code->object,
		.kernarg_address = kernarg,
		.reserved2 = launch->tenant,
	};
	return CL_SUCCESS;
}

static bool claim_printf_buffer(cl_event command)
{
	struct launch *launch = command->work;
	return !launch->code->prints || printf_pool_claim(&launch->printf, command);
}

static cl_int print_the_rest(void *work)
{
	struct launch *launch = work;
	cl_event command = launch->printf.command;
	if (printf_pool_finish(&launch->printf) || command->error)
		return CL_COMPLETE;
	char cause[256];
	snprintf(cause, sizeof(cause),
	         "the launch of %.100s lost output: one call of printf had more than %u bytes, or a binary of format "
	         "version 1 printed more than that",
	         command->kernel_name, PRINTF_BUFFER_BYTES);
	context_report_failure(command->context, cause);
	return CL_OUT_OF_RESOURCES;
}

/* An address counts wherever it stands, so also within a structure that is passed by value. */
static void fail_channels(void *work)
{
	const struct launch *launch = work;
	channels_fail_among(launch->arguments, launch->code->explicit_bytes);
	channels_fail_among(launch->arguments + launch->code->explicit_bytes, launch->indirect_bytes);
}

static void note_channels(cl_event command, cl_kernel kernel)
{
	struct launch *launch = command->work;
	command->on_failure = fail_channels;
	launch->indirect_bytes = kernel->indirect_bytes;
	if (kernel->indirect_bytes)
		memcpy(launch->arguments + launch->code->explicit_bytes, kernel->indirect_pointers,
		       kernel->indirect_bytes);
}

static const struct command_ops launch_ops = { .write_dispatch = write_dispatch };
/* Of a launch that prints, or that awaits its children. */
static const struct command_ops served_launch_ops = { claim_printf_buffer, write_dispatch, print_the_rest };

static void store_integer(char *place, uint64_t value, uint32_t bytes)
{
	memcpy(place, &value, MIN(bytes, sizeof(value)));
}

static cl_int take_queue(cl_event command, cl_kernel kernel, cl_uint index)
{
	const struct argument *argument = &kernel->arguments[index];
	if (!object_hold_if_alive(argument->queue, argument->generation))
		return refuse(CL_INVALID_KERNEL_ARGS, "argument %u of %s was released", index, kernel_name(kernel));
	command_keep(command, argument->queue);
	if (argument->queue->device != command->queue->device)
		return refuse(CL_INVALID_KERNEL_ARGS, "argument %u of %s is a queue of another device", index,
		              kernel_name(kernel));
	if (command->children)
		family_add_queue(command->children, argument->queue);
	return CL_SUCCESS;
}

static cl_int set_group_segment(cl_event command, uint64_t bytes)
{
	size_t limit = command->queue->device->local_memory_bytes;
	if (bytes > limit)
		return refuse(CL_OUT_OF_RESOURCES, "%s needs %lu bytes of local memory; the device has %zu",
		              command->kernel_name, bytes, limit);
	((struct launch *)command->work)->group_segment_bytes = bytes;
	return CL_SUCCESS;
}

static cl_int snapshot_arguments(cl_event command, cl_kernel kernel)
{
	struct launch *launch = command->work;
	cl_device_id device = command->queue->device;
	uint64_t group_bytes = launch->code->group_segment_bytes;
	memset(launch->arguments, 0, launch->code->explicit_bytes);
	for (cl_uint i = 0; i < kernel->argument_count; i++) {
		const struct argument *argument = &kernel->arguments[i];
		const tandem_kernel_arg_t *layout = &launch->code->info->args[i];
		char *place = launch->arguments + layout->offset;
		if (!argument->is_set)
			return refuse(CL_INVALID_KERNEL_ARGS, "argument %u of %s is not set", i, kernel_name(kernel));

		if (layout->kind == TANDEM_ARG_DYNAMIC_SHARED_POINTER) {
			store_integer(place, group_segment_append(&group_bytes, layout, argument->local_bytes),
			              layout->size);
		} else if (argument->mem) {
			if (!object_hold_if_alive(argument->mem, argument->generation))
				return refuse(CL_INVALID_MEM_OBJECT, "argument %u of %s was released", i,
				              kernel_name(kernel));
			command_keep(command, argument->mem);
			TRY(check_acquired(argument->mem));
			store_integer(place, mem_device_address(argument->mem, device), layout->size);
		} else if (argument->queue) {
			TRY(take_queue(command, kernel, i));
			store_integer(place, (uintptr_t)argument->queue->cells, layout->size);
		} else {
			if (argument->lease && !object_hold_if_alive(argument->lease, argument->generation))
				return refuse(CL_INVALID_KERNEL_ARGS, "argument %u of %s was destroyed", i,
				              kernel_name(kernel));
			if (argument->lease)
				command_keep(command, argument->lease);
			memcpy(place, kernel->values + argument->value_offset, layout->size);
		}
	}
	return set_group_segment(command, group_bytes);
}

/* `extra_bytes` follow the explicit arguments. */
static inline cl_event create_launch(const struct enqueue *enqueue, const struct kernel_code *code,
                                     const struct grid *grid, bool is_served, size_t extra_bytes, size_t max_holds)
{
	cl_event command = command_create(enqueue, is_served ? &served_launch_ops : &launch_ops,
	                                  sizeof(struct launch) + code->explicit_bytes + extra_bytes, max_holds);
	if (!command)
		return NULL;
	uint64_t tenant = enqueue->queue->device->type == CL_DEVICE_TYPE_CPU ? enqueue->queue->context->serial : 0;
	*(struct launch *)command->work = (struct launch){ .code = code, .grid = *grid, .tenant = tenant };
	command->kernarg_bytes = code->kernarg_bytes;
	command->kernel_name = code->info->name;
	command->watched = is_served;
	return command;
}

cl_int launch_create_for_block(cl_command_queue queue, const struct block_call *call, cl_event *out)
{
	const struct kernel_code *code = call->code;
	const struct enqueue enqueue = { .queue = queue, .type = CL_COMMAND_NDRANGE_KERNEL };
	uint32_t literal_bytes = sizeof(struct literal_header) + call->capture_bytes;
	cl_event command = *out = create_launch(&enqueue, code, &call->grid, code->prints, literal_bytes, 0);
	if (!command)
		return out_of_host_memory();
	struct launch *launch = command->work;
	launch->outbox = call->outbox;
	launch->literal_bytes = literal_bytes;
	command->kernarg_bytes = literal_offset(code) + literal_bytes;

	size_t captures_offset = code->explicit_bytes + sizeof(struct literal_header);
	memset(launch->arguments, 0, captures_offset);
	memcpy(launch->arguments + captures_offset, call->captures, call->capture_bytes);
	uint64_t group_bytes = code->group_segment_bytes;
	for (uint32_t i = 1; i < code->explicit_count; i++) {
		const tandem_kernel_arg_t *layout = &code->info->args[i];
		store_integer(launch->arguments + layout->offset,
		              group_segment_append(&group_bytes, layout, call->local_bytes[i - 1]), layout->size);
	}
	cl_int error = set_group_segment(command, group_bytes);
	if (error != CL_SUCCESS)
		command_discard(command);
	return error;
}

static cl_int prepare_children(cl_event command, cl_kernel kernel)
{
	struct launch *launch = command->work;
	if (!launch->code->enqueues)
		return CL_SUCCESS;
	TRY(family_create(command, launch->code->module, kernel->argument_count, &command->children, &launch->outbox));
	command_keep(command, command->children);
	return CL_SUCCESS;
}

static cl_int enqueue_launch(const struct enqueue *enqueue, cl_kernel kernel, cl_uint work_dim, const size_t *offset,
                             const size_t *size, const size_t *group_size)
{
	TRY(enqueue_check(enqueue));
	TRY(check_kernel(kernel));
	TRY(check_same_context(enqueue->queue->context, kernel->program->context, "kernel"));
	cl_device_id device = enqueue->queue->device;
	const struct kernel_code *code = kernel->code[device->index];
	if (!code)
		return refuse(CL_INVALID_PROGRAM_EXECUTABLE, "%s was not built for %s", kernel_name(kernel),
		              device->name);
	if (kernel->needs_system_sharing && !device->system_sharing)
		return refuse(CL_INVALID_OPERATION, "%s has no fine-grained system SVM", device->name);
	struct grid grid;
	TRY(grid_make(&grid, code, device, work_dim, offset, size, group_size));

	bool has_channels = channels_exist();
	cl_event command =
	        create_launch(enqueue, code, &grid, code->prints || code->enqueues,
	                      has_channels ? kernel->indirect_bytes : 0, kernel->argument_count + 1 + code->enqueues);
	if (!command)
		return out_of_host_memory();
	if (has_channels)
		note_channels(command, kernel);
	command_keep(command, object_hold(code->module));
	cl_int error = prepare_children(command, kernel);
	if (error == CL_SUCCESS)
		error = snapshot_arguments(command, kernel);
	if (error == CL_SUCCESS && !grid_is_empty(&grid))
		return command_enqueue(command, enqueue);
	command_discard(command);
	return error == CL_SUCCESS ? enqueue_marker(enqueue) : error;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_NDRANGE_KERNEL, false);
	return enqueue_launch(&enqueue, kernel, work_dim, global_work_offset, global_work_size, local_work_size);
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel, cl_uint num_events_in_wait_list,
                     const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_TASK, false);
	size_t one = 1;
	return enqueue_launch(&enqueue, kernel, 1, NULL, &one, &one);
}
