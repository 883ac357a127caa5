#include "clshim/memory/ring_transfer.h"

#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "clshim/scheduler/scheduler.h"
#include "kernels/abi/transfer.h"
#include "util/blob.h"
#include "util/log.h"
#include "util/prefix.h"

#define MAX_BYTES (64u << 10)
#define MAX_ROWS 1024

_Static_assert(TRANSFER_PATTERN_BYTES == MAX_PATTERN_BYTES, "every pattern divides the kernel's");

struct transfer_kernel {
	_Atomic uint64_t object; /* 0 until it is loaded; publishes the other two */
	uint32_t private_bytes, kernarg_bytes;
	atomic_bool was_tried;
};

struct ring_transfer {
	const struct transfer_kernel *kernel;
	struct extent extent;
	struct transfer_argument argument;
};

static hsa_status_t load_kernel(cl_device_id device, struct blob file, struct transfer_kernel *kernel)
{
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;
	hsa_executable_symbol_t symbol;
	hsa_status_t status = hsa_code_object_reader_create_from_memory(file.data, file.size, &reader);
	if (status)
		return status;
	status = hsa_executable_create_alt(device->profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable);
	if (!status &&
	    ((status = hsa_executable_load_agent_code_object(executable, device->agent, reader, NULL, NULL)) ||
	     (status = hsa_executable_freeze(executable, NULL)) ||
	     (status = hsa_executable_get_symbol_by_name(executable, "transfer.kd", &device->agent, &symbol))))
		hsa_executable_destroy(executable);
	hsa_code_object_reader_destroy(reader);
	if (status)
		return status;
	uint64_t object;
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &object);
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
	                               &kernel->private_bytes);
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE,
	                               &kernel->kernarg_bytes);
	atomic_store(&kernel->object, object);
	return HSA_STATUS_SUCCESS;
}

/* The first caller loads it. NULL until then, and if that fails. */
static const struct transfer_kernel *kernel_for(cl_device_id device)
{
	static struct transfer_kernel kernels[MAX_DEVICES];
	struct transfer_kernel *kernel = &kernels[device->index];
	if (!atomic_load(&kernel->object) && !atomic_exchange(&kernel->was_tried, true)) {
		char part[PATH_MAX], path[PATH_MAX];
		struct blob file = { 0 };
		snprintf(part, sizeof(part), PREFIX_DATA "/transfer/transfer.%s.co", device->target);
		if (!prefix_path(part, path) || blob_read_file(path, &file) || load_kernel(device, file, kernel))
			log_info("the host does every transfer for %s, since %s does not load", device->name, part);
		free(file.data);
	}
	return atomic_load(&kernel->object) ? kernel : NULL;
}

static cl_int write_dispatch(void *work, const hsa_queue_t *queue, hsa_kernel_dispatch_packet_t *packet, void *kernarg)
{
	(void)queue;
	const struct ring_transfer *transfer = work;
	memcpy(kernarg, &transfer->argument, sizeof(transfer->argument));
	*packet = (hsa_kernel_dispatch_packet_t){
		.setup = DIMENSIONS << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS,
		.workgroup_size_x = TRANSFER_GROUP_SIZE,
		.workgroup_size_y = 1,
		.workgroup_size_z = 1,
		.grid_size_x = transfer->extent.row_bytes,
		.grid_size_y = transfer->extent.rows,
		.grid_size_z = transfer->extent.slices,
		.private_segment_size = transfer->kernel->private_bytes,
		.kernel_object = atomic_load(&transfer->kernel->object),
		.kernarg_address = kernarg,
	};
	return CL_SUCCESS;
}

static const struct command_ops ring_transfer_ops = { .write_dispatch = write_dispatch };

/* False if it lies in the application's own memory. */
static bool find_side(cl_context context, struct place place, struct extent extent, struct transfer_side *side)
{
	struct strided box = place.box;
	*side = (struct transfer_side){ (uintptr_t)box.first, box.row_pitch, box.slice_pitch };
	if (place.mem) {
		side->first = (uintptr_t)(place.mem->gpu_side + (box.first - place.mem->host));
		return true;
	}
	size_t span = (extent.slices - 1) * box.slice_pitch + (extent.rows - 1) * box.row_pitch + extent.row_bytes;
	return svm_table_bytes_from(&context->svm, box.first) >= span;
}

static bool is_worth_a_kernel(const struct enqueue *enqueue, struct extent extent)
{
	return enqueue->queue->device->type == CL_DEVICE_TYPE_GPU && !enqueue->blocking &&
	       extent_bytes(extent) <= MAX_BYTES && extent.rows * extent.slices <= MAX_ROWS;
}

static bool submit(const struct enqueue *enqueue, struct ring_transfer *transfer, cl_mem to, cl_mem from, cl_int *error)
{
	if (!scheduler_would_chain(enqueue->queue, enqueue->wait_count, enqueue->wait_list) ||
	    !(transfer->kernel = kernel_for(enqueue->queue->device)))
		return false;
	cl_event command = command_create(enqueue, &ring_transfer_ops, sizeof(*transfer), 2);
	if (!command)
		return false;
	*(struct ring_transfer *)command->work = *transfer;
	command->kernarg_bytes = MAX(transfer->kernel->kernarg_bytes, sizeof(transfer->argument));
	command_keep(command, object_hold(to));
	command_keep(command, object_hold(from));
	*error = command_enqueue(command, enqueue);
	return true;
}

bool ring_transfer_copy(const struct enqueue *enqueue, struct place to, struct place from, struct extent extent,
                        cl_int *error)
{
	if (!is_worth_a_kernel(enqueue, extent) || strided_overlap(to.box, from.box, extent))
		return false;
	struct ring_transfer transfer = { .extent = extent };
	cl_context context = enqueue->queue->context;
	return find_side(context, to, extent, &transfer.argument.to) &&
	       find_side(context, from, extent, &transfer.argument.from) &&
	       submit(enqueue, &transfer, to.mem, from.mem, error);
}

bool ring_transfer_fill(const struct enqueue *enqueue, struct place to, struct extent extent, const void *pattern,
                        size_t pattern_bytes, cl_int *error)
{
	if (!is_worth_a_kernel(enqueue, extent))
		return false;
	struct ring_transfer transfer = { .extent = extent };
	for (size_t offset = 0; offset < TRANSFER_PATTERN_BYTES; offset += pattern_bytes)
		memcpy(transfer.argument.pattern + offset, pattern, pattern_bytes);
	return find_side(enqueue->queue->context, to, extent, &transfer.argument.to) &&
	       submit(enqueue, &transfer, to.mem, NULL, error);
}
