#include "runtime/loader/image.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/core/driver.h"
#include "runtime/loader/debugger.h"
#include "runtime/loader/host_libraries.h"

static hsa_status_t allocate(struct image *image, const struct agent *agent)
{
	if (image->from_driver) {
		struct driver *driver = runtime_driver();
		return driver->ops->allocate(driver, image->allocation_bytes, agent ? MEMORY_CODE : MEMORY_FINE,
		                             &image->allocation);
	}
	image->allocation =
	        mmap(NULL, image->allocation_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (image->allocation == MAP_FAILED)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot map %zu bytes for a code object: %s",
		            image->allocation_bytes, strerror(errno));
	return HSA_STATUS_SUCCESS;
}

static void store(uint8_t *base, const struct relocation *relocation, uint64_t origin)
{
	uint64_t value = origin + relocation->addend;
	uint32_t half = (uint32_t)(relocation->store == STORE_HIGH_HALF ? value >> 32 : value);
	if (relocation->store == STORE_ALL)
		memcpy(base + relocation->offset, &value, sizeof(value));
	else
		memcpy(base + relocation->offset, &half, sizeof(half));
}

static hsa_status_t relocate(struct image *image, const struct code_object *object, import_resolver *resolve,
                             void *context)
{
	for (size_t i = 0; i < object->relocation_count; i++) {
		const struct relocation *relocation = &object->relocations[i];
		uint64_t origin = relocation->origin == FROM_IMAGE ? (uintptr_t)image->base : 0;
		bool found = !relocation->import || resolve(context, relocation, &origin) ||
		             (object->for_host && host_libraries_find(relocation->import, &origin));
		if (!found && relocation->origin != FROM_WEAK_IMPORT)
			return fail(HSA_STATUS_ERROR_VARIABLE_UNDEFINED,
			            "the code object uses %s, which nothing defines", relocation->import);
		store(image->base, relocation, origin);
	}
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t make_runnable_on_host(struct image *image, const struct code_object *object)
{
	if (mprotect(image->base, object->read_only_bytes, PROT_READ | PROT_EXEC) != 0)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot make a code object executable: %s",
		            strerror(errno));
	image->debug_entry = debugger_announce(object->file, object->file_bytes, (uintptr_t)image->base);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t image_load(struct image *image, const struct code_object *object, const struct agent *agent,
                        import_resolver *resolve, void *context)
{
	*image = (struct image){
		.allocation_bytes = object->image_bytes + object->image_alignment - IMAGE_PAGE_BYTES,
		.from_driver = !agent || !object->for_host,
	};
	hsa_status_t status = allocate(image, agent);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	image->base = (uint8_t *)align_up((uintptr_t)image->allocation, object->image_alignment);
	for (size_t i = 0; i < object->segment_count; i++) {
		const struct segment *segment = &object->segments[i];
		memcpy(image->base + segment->offset, object->file + segment->file_offset, segment->file_bytes);
	}

	status = relocate(image, object, resolve, context);
	if (status == HSA_STATUS_SUCCESS && !image->from_driver)
		status = make_runnable_on_host(image, object);
	if (status != HSA_STATUS_SUCCESS)
		image_unload(image);
	return status;
}

void image_unload(struct image *image)
{
	if (image->debug_entry)
		debugger_withdraw(image->debug_entry);
	if (image->from_driver) {
		struct driver *driver = runtime_driver();
		driver->ops->free(driver, image->allocation, image->allocation_bytes);
	} else {
		munmap(image->allocation, image->allocation_bytes);
	}
}
