#include "tests/runtime/loader/stand_in.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tandem/hsa_ext.h>

#include "runtime/core/runtime.h"
#include "runtime/loader/loader.h"

#define PAGE_BYTES 4096
#define MAX_ALLOCATION_BYTES (1 << 20)

static hsa_status_t link_code(struct agent *agent, void *code, size_t bytes)
{
	(void)agent;
	(void)code;
	(void)bytes;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t invalidate_code_caches(struct agent *agent)
{
	(void)agent;
	stand_in.invalidations++;
	return HSA_STATUS_SUCCESS;
}

static const struct agent_ops agent_ops = { .link_code = link_code, .invalidate_code_caches = invalidate_code_caches };

struct stand_in stand_in = {
	.cpu = { &agent_ops, { .type = HSA_DEVICE_TYPE_CPU, .isa_name = "host" } },
	.gpu = { &agent_ops, { .type = HSA_DEVICE_TYPE_GPU } },
};

hsa_agent_t stand_in_gpu(const char *chip, const char *features)
{
	struct agent_properties *properties = &stand_in.gpu.properties;
	snprintf(properties->target, sizeof(properties->target), "%s", chip);
	snprintf(properties->isa_name, sizeof(properties->isa_name), "amdgcn-amd-amdhsa--%s%s", chip, features);
	return (hsa_agent_t){ (uintptr_t)&stand_in.gpu };
}

/* From the heap, where AddressSanitizer sees a store past the end. */
static hsa_status_t allocate(struct driver *driver, size_t bytes, enum memory_kind kind, void **out)
{
	(void)driver, (void)kind;
	if (stand_in.refuses_memory || bytes > MAX_ALLOCATION_BYTES || !(*out = aligned_alloc(PAGE_BYTES, bytes)))
		return fail_no_memory("an image");
	memset(*out, 0, bytes);
	stand_in.allocations++;
	return HSA_STATUS_SUCCESS;
}

static void release(struct driver *driver, void *address, size_t bytes)
{
	(void)driver, (void)bytes;
	stand_in.allocations--;
	free(address);
}

struct driver *runtime_driver(void)
{
	static const struct driver_ops ops = { .allocate = allocate, .free = release };
	static struct driver driver = { .ops = &ops };
	return stand_in.closed ? NULL : &driver;
}

hsa_status_t fail_closed(void)
{
	return HSA_STATUS_ERROR_NOT_INITIALIZED;
}

struct agent *agent_from_handle(hsa_agent_t handle)
{
	struct agent *agent = (struct agent *)(uintptr_t)handle.handle;
	return agent == &stand_in.cpu || agent == &stand_in.gpu ? agent : NULL;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent, void *data), void *data)
{
	hsa_status_t status = callback((hsa_agent_t){ (uintptr_t)&stand_in.gpu }, data);
	return status == HSA_STATUS_SUCCESS ? callback(stand_in_cpu(), data) : status;
}

/* Uses a symbol as a launcher would, so that a sanitizer finds what the loader should not have let through. */
static hsa_status_t use_symbol(hsa_executable_t executable, hsa_executable_symbol_t symbol, void *data)
{
	(void)executable;
	size_t *sum = data;
	uint64_t address;
	uint32_t bytes, kernarg_bytes;
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, &address);
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, &bytes);
	hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, &kernarg_bytes);
	if (bytes)
		*sum += ((const volatile uint8_t *)(uintptr_t)address)[bytes - 1];

	char name[16];
	hsa_agent_t agent;
	const tandem_kernel_info_t *info;
	if (!loader_describe_kernel(address, name, sizeof(name), &agent) ||
	    tandem_kernel_get_info(symbol, &info) != HSA_STATUS_SUCCESS)
		return HSA_STATUS_SUCCESS;
	for (uint32_t i = 0; i < info->arg_count; i++) {
		*sum += strlen(info->name) + strlen(info->args[i].value_kind);
		if ((uint64_t)info->args[i].offset + info->args[i].size > kernarg_bytes)
			abort();
	}
	return HSA_STATUS_SUCCESS;
}

/* A zero `agent` loads a program code object. */
static bool load_and_use(hsa_code_object_reader_t reader, hsa_agent_t agent)
{
	static int outside;
	hsa_executable_t executable;
	hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL, &executable);
	hsa_executable_global_variable_define(executable, "outside", &outside);
	hsa_status_t status = agent.handle
	                              ? hsa_executable_load_agent_code_object(executable, agent, reader, NULL, NULL)
	                              : hsa_executable_load_program_code_object(executable, reader, NULL, NULL);
	hsa_executable_freeze(executable, NULL);
	hsa_executable_iterate_symbols(executable, use_symbol, &(size_t){ 0 });
	hsa_executable_destroy(executable);
	return status == HSA_STATUS_SUCCESS;
}

unsigned exercise_loader(const void *bytes, size_t size)
{
	hsa_code_object_t object;
	if (hsa_code_object_deserialize((void *)bytes, size, NULL, &object) == HSA_STATUS_SUCCESS) {
		hsa_code_object_get_info(object, HSA_CODE_OBJECT_INFO_ISA, &(hsa_isa_t){ 0 });
		hsa_code_object_destroy(object);
	}
	hsa_code_object_reader_t reader;
	if (hsa_code_object_reader_create_from_memory(bytes, size, &reader) != HSA_STATUS_SUCCESS)
		return 0;
	unsigned loads = load_and_use(reader, stand_in_cpu()) +
	                 load_and_use(reader, stand_in_gpu("gfx90c", ":xnack-")) +
	                 load_and_use(reader, (hsa_agent_t){ 0 });
	hsa_code_object_reader_destroy(reader);
	return loads;
}

/* MessagePack allocates whatever length a damaged list claims, and copes with not getting it. */
#define SANITIZER_OPTIONS "allocator_may_return_null=1:max_allocation_size_mb=64"

const char *__asan_default_options(void)
{
	return SANITIZER_OPTIONS;
}

const char *__tsan_default_options(void)
{
	return SANITIZER_OPTIONS;
}
