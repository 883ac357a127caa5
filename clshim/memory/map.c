#include "clshim/memory/map.h"

cl_int check_map_flags(cl_map_flags flags)
{
	if (flags != CL_MAP_WRITE_INVALIDATE_REGION && flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE))
		return refuse(CL_INVALID_VALUE, "map_flags 0x%lx has unknown bits, or ones that exclude each other",
		              flags);
	return CL_SUCCESS;
}

static struct mapping *find_mapping(cl_mem mem, void *pointer)
{
	struct table_link *link = table_find(&mem->mapped, (uintptr_t)pointer);
	return link ? container_of(link, struct mapping, link) : NULL;
}

static bool add_mapping(cl_mem mem, void *pointer)
{
	pthread_mutex_lock(&mem->map_lock);
	struct mapping *mapping = find_mapping(mem, pointer);
	if (!mapping && (mapping = calloc(1, sizeof(*mapping))))
		table_insert(&mem->mapped, &mapping->link, (uintptr_t)pointer);
	if (mapping) {
		mapping->count++;
		mem->map_count++;
	}
	pthread_mutex_unlock(&mem->map_lock);
	return mapping;
}

static bool remove_mapping(cl_mem mem, void *pointer)
{
	pthread_mutex_lock(&mem->map_lock);
	struct mapping *mapping = find_mapping(mem, pointer);
	bool found = mapping;
	mem->map_count -= found;
	if (found && !--mapping->count) {
		table_remove(&mem->mapped, &mapping->link);
		free(mapping);
	}
	pthread_mutex_unlock(&mem->map_lock);
	return found;
}

cl_int enqueue_map(const struct enqueue *enqueue, cl_mem mem, cl_map_flags flags, void *pointer)
{
	TRY(check_map_flags(flags));
	TRY(check_host_access(mem, flags));
	if (!add_mapping(mem, pointer))
		return out_of_host_memory();
	cl_int error = enqueue_marker(enqueue);
	if (error != CL_SUCCESS)
		remove_mapping(mem, pointer);
	return error;
}

static cl_int map_buffer(const struct enqueue *enqueue, cl_mem buffer, cl_map_flags flags, size_t offset, size_t size)
{
	TRY(enqueue_check(enqueue));
	TRY(check_buffer_in(enqueue->queue->context, buffer));
	if (!size)
		return refuse(CL_INVALID_VALUE, "size is 0");
	TRY(check_range(buffer, offset, size));
	return enqueue_map(enqueue, buffer, flags, buffer->host + offset);
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map, cl_map_flags map_flags,
                         size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_MAP_BUFFER, blocking_map);
	cl_int error = map_buffer(&enqueue, buffer, map_flags, offset, size);
	set_error(errcode_ret, error);
	return error == CL_SUCCESS ? buffer->host + offset : NULL;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_UNMAP_MEM_OBJECT, false);
	TRY(enqueue_check(&enqueue));
	TRY(check_mem_in(command_queue->context, memobj));
	if (!remove_mapping(memobj, mapped_ptr))
		return refuse(CL_INVALID_VALUE, "mapped_ptr, %p, is not an open mapping of this object", mapped_ptr);
	return enqueue_marker(&enqueue);
}

cl_int check_migration_flags(cl_mem_migration_flags flags)
{
	if (flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
		return refuse(CL_INVALID_VALUE, "flags 0x%lx has unknown bits", flags);
	return CL_SUCCESS;
}

/* The bytes are already where every device wants them. */
cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects, const cl_mem *mem_objects,
                                  cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_MIGRATE_MEM_OBJECTS, false);
	TRY(enqueue_check(&enqueue));
	if (!num_mem_objects || !mem_objects)
		return refuse(CL_INVALID_VALUE, "mem_objects is empty");
	for (cl_uint i = 0; i < num_mem_objects; i++)
		TRY(check_mem_in(command_queue->context, mem_objects[i]));
	TRY(check_migration_flags(flags));
	return enqueue_marker(&enqueue);
}
