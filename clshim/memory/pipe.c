#include "clshim/api/limits.h"

#include "clshim/memory/mem.h"
#include "clshim/platform/shared_memory.h"
#include "kernels/abi/pipe.h"

#define PIPE_FLAGS (CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS)

static cl_int create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity,
                          const cl_pipe_properties *properties, cl_mem *out)
{
	TRY(mem_create(context, CL_MEM_OBJECT_PIPE, flags ? flags : PIPE_FLAGS, NULL, out));
	if (flags & ~(cl_mem_flags)PIPE_FLAGS)
		return refuse(CL_INVALID_VALUE, "a pipe takes only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
	if (properties)
		return refuse(CL_INVALID_VALUE, "properties is not NULL");
	if (!packet_bytes || packet_bytes > PIPE_MAX_PACKET_BYTES || !capacity)
		return refuse(CL_INVALID_PIPE_SIZE, "a pipe has at least one packet, of 1 to %u bytes",
		              PIPE_MAX_PACKET_BYTES);
	uint64_t bytes = pipe_bytes(packet_bytes, capacity);
	if (bytes > shared_memory_max_allocation_bytes())
		return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the pipe would take %lu bytes", bytes);
	TRY(mem_allocate(*out, bytes));
	pipe_initialize((*out)->host, packet_bytes, capacity);
	(*out)->size = (size_t)packet_bytes * capacity;
	return CL_SUCCESS;
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint pipe_packet_size, cl_uint pipe_max_packets,
                    const cl_pipe_properties *properties, cl_int *errcode_ret)
{
	ENTER();
	cl_mem pipe = NULL;
	cl_int error = create_pipe(context, flags, pipe_packet_size, pipe_max_packets, properties, &pipe);
	return object_publish(pipe, error, errcode_ret);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info param_name, size_t param_value_size, void *param_value,
                     size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_mem(pipe));
	if (pipe->type != CL_MEM_OBJECT_PIPE)
		return refuse(CL_INVALID_MEM_OBJECT, "%p is not a pipe", (void *)pipe);
	const struct pipe_header *header = (const struct pipe_header *)pipe->host;
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_PIPE_PACKET_SIZE:
		return info_value(out, cl_uint, header->packet_bytes);
	case CL_PIPE_MAX_PACKETS:
		return info_value(out, cl_uint, header->capacity);
	case CL_PIPE_PROPERTIES:
		return info_bytes(out, NULL, 0);
	default:
		return info_unknown(param_name);
	}
}
