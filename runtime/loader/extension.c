/* AMD's loader extension, through which debuggers and profilers learn what is loaded where. */
#include "runtime/loader/executable.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/loader/loader.h"

static pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static void *index_root;

/* Images that overlap are equal, so an image of one byte finds the one around it. */
static int compare_images(const void *left_object, const void *right_object)
{
	const struct loaded_object *left = left_object, *right = right_object;
	uintptr_t left_base = (uintptr_t)left->image.base, right_base = (uintptr_t)right->image.base;
	if (left_base < right_base)
		return right_base - left_base < left->object.image_bytes ? 0 : -1;
	return left_base - right_base < right->object.image_bytes ? 0 : 1;
}

hsa_status_t image_index_add(struct loaded_object *loaded)
{
	pthread_mutex_lock(&index_lock);
	bool added = tsearch(loaded, &index_root, compare_images);
	pthread_mutex_unlock(&index_lock);
	return added ? HSA_STATUS_SUCCESS : fail_no_memory("a code object");
}

void image_index_remove(struct loaded_object *loaded)
{
	pthread_mutex_lock(&index_lock);
	tdelete(loaded, &index_root, compare_images);
	pthread_mutex_unlock(&index_lock);
}

/* Needs the lock. */
static const struct loaded_object *object_around(const void *address)
{
	struct loaded_object probe = { .image.base = (uint8_t *)address, .object.image_bytes = 1 };
	struct loaded_object **found = tfind(&probe, &index_root, compare_images);
	return found ? *found : NULL;
}

/* It looks in a copy, since loading libdw under the lock could deadlock with a constructor that loads code. */
bool loader_find_line(uint64_t address, char place[SOURCE_LINE_BYTES])
{
	struct blob file = { 0 };
	pthread_mutex_lock(&index_lock);
	const struct loaded_object *loaded = object_around((const void *)address);
	if (loaded && loaded->lines.file.size && (file.data = malloc(loaded->lines.file.size))) {
		file.size = loaded->lines.file.size;
		memcpy(file.data, loaded->lines.file.bytes, file.size);
		address -= (uintptr_t)loaded->image.base;
	}
	pthread_mutex_unlock(&index_lock);
	bool found = file.data && source_line_find(file, address, place);
	free(file.data);
	return found;
}

static hsa_executable_t executable_of(const struct loaded_object *loaded)
{
	return (hsa_executable_t){ handle_value(&loaded->executable->handle) };
}

hsa_status_t hsa_ven_amd_loader_query_executable(const void *device_address, hsa_executable_t *executable)
{
	hsa_status_t status = require_runtime();
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (!executable)
		return fail_null("executable");
	pthread_mutex_lock(&index_lock);
	const struct loaded_object *found = object_around(device_address);
	if (found)
		*executable = executable_of(found);
	pthread_mutex_unlock(&index_lock);
	return found ? status : fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%p is in no code object", device_address);
}

/* The host sees every image at the address at which its agent does. */
hsa_status_t hsa_ven_amd_loader_query_host_address(const void *device_address, const void **host_address)
{
	hsa_executable_t executable;
	hsa_status_t status = hsa_ven_amd_loader_query_executable(device_address, &executable);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	return host_address ? reply(host_address, const void *, device_address) : fail_null("host_address");
}

/* One for each image, as in ROCr. The storage is described as memory even if that was read from a file. */
struct segment_listing {
	hsa_ven_amd_loader_segment_descriptor_t *descriptors;
	size_t capacity, count;
};

static void list_image(const void *node, VISIT visit, void *data)
{
	struct segment_listing *listing = data;
	const struct loaded_object *loaded = *(struct loaded_object *const *)node;
	if ((visit != postorder && visit != leaf) || listing->count++ >= listing->capacity)
		return;
	listing->descriptors[listing->count - 1] = (hsa_ven_amd_loader_segment_descriptor_t){
		.agent = agent_handle(loaded->agent),
		.executable = executable_of(loaded),
		.code_object_storage_type = HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY,
		.code_object_storage_base = loaded->source.bytes,
		.code_object_storage_size = loaded->source.size,
		.code_object_storage_offset = loaded->object.segments[0].file_offset,
		.segment_base = loaded->image.base,
		.segment_size = loaded->object.image_bytes,
	};
}

hsa_status_t hsa_ven_amd_loader_query_segment_descriptors(hsa_ven_amd_loader_segment_descriptor_t *segment_descriptors,
                                                          size_t *num_segment_descriptors)
{
	hsa_status_t status = require_runtime();
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (!num_segment_descriptors || !segment_descriptors != !*num_segment_descriptors)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "give both an array and its length, or NULL and 0");

	struct segment_listing listing = { segment_descriptors, *num_segment_descriptors, 0 };
	pthread_mutex_lock(&index_lock);
	twalk_r(index_root, list_image, &listing);
	pthread_mutex_unlock(&index_lock);
	if (segment_descriptors && listing.count != listing.capacity)
		return fail(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "there are %zu segments, not %zu", listing.count,
		            listing.capacity);
	return reply(num_segment_descriptors, size_t, listing.count);
}

hsa_status_t hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
        hsa_executable_t executable, hsa_status_t (*callback)(hsa_executable_t, hsa_loaded_code_object_t, void *),
        void *data)
{
	hsa_status_t status;
	struct executable *target = handle_find(executable.handle, HANDLE_EXECUTABLE, &status);
	if (!target)
		return status;
	if (!callback)
		return fail_null("callback");
	struct list *head = &target->objects;
	for (struct list *link = head; status == HSA_STATUS_SUCCESS && (link = executable_step(target, head, link));) {
		const struct loaded_object *loaded = container_of(link, struct loaded_object, link);
		status = callback(executable, (hsa_loaded_code_object_t){ handle_value(&loaded->handle) }, data);
	}
	return status;
}

static hsa_status_t describe_loaded(const struct loaded_object *loaded,
                                    hsa_ven_amd_loader_loaded_code_object_info_t attribute, void *value)
{
	switch (attribute) {
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE:
		return reply(value, hsa_executable_t, executable_of(loaded));
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND:
		return reply(value, uint32_t,
		             loaded->agent ? HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT
		                           : HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_PROGRAM);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT:
		return reply(value, hsa_agent_t, agent_handle(loaded->agent));
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE:
		return reply(value, uint32_t,
		             loaded->source.file == NO_FILE ? HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY
		                                            : HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_FILE);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE:
		return reply(value, uint64_t, (uintptr_t)loaded->source.bytes);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE:
		return reply(value, uint64_t, loaded->source.size);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_FILE:
		return reply(value, int, loaded->source.file);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA:
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE:
		return reply(value, uint64_t, (uintptr_t)loaded->image.base);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE:
		return reply(value, uint64_t, loaded->object.image_bytes);
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH:
		return reply(value, uint32_t, strlen(loaded->uri));
	case HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI:
		memcpy(value, loaded->uri, strlen(loaded->uri)); // NOLINT(bugprone-not-null-terminated-result)
		return HSA_STATUS_SUCCESS;
	}
	return fail_attribute(attribute);
}

hsa_status_t hsa_ven_amd_loader_loaded_code_object_get_info(hsa_loaded_code_object_t loaded_code_object,
                                                            hsa_ven_amd_loader_loaded_code_object_info_t attribute,
                                                            void *value)
{
	hsa_status_t status;
	const struct loaded_object *loaded = handle_find(loaded_code_object.handle, HANDLE_LOADED_OBJECT, &status);
	if (!loaded)
		return status;
	return value ? describe_loaded(loaded, attribute, value) : fail_null("value");
}

hsa_status_t hsa_ven_amd_loader_iterate_executables(hsa_status_t (*callback)(hsa_executable_t, void *), void *data)
{
	hsa_status_t status = require_runtime();
	if (status != HSA_STATUS_SUCCESS)
		return status;
	if (!callback)
		return fail_null("callback");
	uint64_t *handles;
	size_t count;
	status = handle_list(HANDLE_EXECUTABLE, &handles, &count);
	for (size_t i = 0; i < count && status == HSA_STATUS_SUCCESS; i++)
		status = callback((hsa_executable_t){ handles[i] }, data);
	free(handles);
	return status;
}

const hsa_ven_amd_loader_1_03_pfn_t loader_extension_table = {
	hsa_ven_amd_loader_query_host_address,
	hsa_ven_amd_loader_query_segment_descriptors,
	hsa_ven_amd_loader_query_executable,
	hsa_ven_amd_loader_executable_iterate_loaded_code_objects,
	hsa_ven_amd_loader_loaded_code_object_get_info,
	hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size,
	hsa_ven_amd_loader_iterate_executables,
};
