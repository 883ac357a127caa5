#include "runtime/agents/kfd/managed.h"

#include <string.h>

#include "runtime/core/runtime.h"

#define MAX_GRANULARITY 18 /* a gigabyte, in doublings of a page */
/* Each of HSA's attributes is given once, and each agent's access. */
#define MAX_ATTRIBUTES (AMD_SVM_ATTRIB_GPU_EXEC + 1 + 2 * RUNTIME_MAX_AGENTS)

struct request {
	uint64_t start, bytes;
	uint32_t operation, count;
	struct kfd_ioctl_svm_attribute attributes[MAX_ATTRIBUTES];
};
_Static_assert(offsetof(struct request, attributes) == sizeof(struct kfd_ioctl_svm_args), "KFD's layout");

/* HSA's attributes that are one flag to KFD. */
static const uint32_t flags[AMD_SVM_ATTRIB_GPU_EXEC + 1] = {
	[HSA_AMD_SVM_ATTRIB_READ_ONLY] = KFD_IOCTL_SVM_FLAG_GPU_RO,
	[HSA_AMD_SVM_ATTRIB_HIVE_LOCAL] = KFD_IOCTL_SVM_FLAG_HIVE_LOCAL,
	[HSA_AMD_SVM_ATTRIB_READ_MOSTLY] = KFD_IOCTL_SVM_FLAG_GPU_READ_MOSTLY,
	[AMD_SVM_ATTRIB_GPU_EXEC] = KFD_IOCTL_SVM_FLAG_GPU_EXEC,
};

static void add(struct request *request, uint32_t type, uint32_t value)
{
	request->attributes[request->count++] = (struct kfd_ioctl_svm_attribute){ type, value };
}

static void add_flag(struct request *request, uint32_t flag, bool is_set)
{
	add(request, is_set ? KFD_IOCTL_SVM_ATTR_SET_FLAGS : KFD_IOCTL_SVM_ATTR_CLR_FLAGS, flag);
}

static hsa_status_t send(const struct kfd *kfd, struct request *request)
{
	unsigned long number = AMDKFD_IOC_SVM + (request->count * sizeof(*request->attributes) << _IOC_SIZESHIFT);
	int error = kfd_ioctl_insist(kfd->fd, number, request);
	if (!error)
		return HSA_STATUS_SUCCESS;
	return fail(error == -EFAULT ? HSA_STATUS_ERROR_INVALID_ARGUMENT : HSA_STATUS_ERROR_OUT_OF_RESOURCES,
	            "KFD cannot share the %lu bytes at %#lx, which must be the process's own pages: %s", request->bytes,
	            request->start, strerror(-error));
}

/* With XNACK, KFD would otherwise map each page only when a kernel faults on it. */
static void add_grant(struct request *request, uint32_t type, uint32_t gpu_id)
{
	add(request, type, gpu_id);
	add_flag(request, KFD_IOCTL_SVM_FLAG_GPU_ALWAYS_MAPPED, true);
}

hsa_status_t managed_share(const struct kfd *kfd, void *start, size_t bytes)
{
	struct request request = { .start = (uintptr_t)start, .bytes = bytes, .operation = KFD_IOCTL_SVM_OP_SET_ATTR };
	for (uint32_t i = 0; i < kfd->driver.gpu_count; i++)
		add_grant(&request, KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE, kfd->gpus[i].id);
	return send(kfd, &request) ? HSA_STATUS_ERROR_OUT_OF_RESOURCES : HSA_STATUS_SUCCESS;
}

/* The CPU agent has no id, which is how KFD names the system's memory. */
static uint32_t location_of(uint64_t agent)
{
	return agent ? ((const struct agent *)agent)->properties.driver_id : KFD_IOCTL_SVM_LOCATION_UNDEFINED;
}

static uint64_t agent_at(uint32_t location)
{
	for (uint32_t i = 0; i < runtime.agent_count; i++)
		if (runtime.agents[i]->properties.driver_id == location)
			return agent_handle(runtime.agents[i]).handle;
	return 0;
}

static void add_access(struct request *request, uint64_t attribute, uint32_t location)
{
	if (location == KFD_IOCTL_SVM_LOCATION_SYSMEM)
		add_flag(request, KFD_IOCTL_SVM_FLAG_HOST_ACCESS, attribute != HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS);
	else if (attribute == HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS)
		add(request, KFD_IOCTL_SVM_ATTR_NO_ACCESS, location);
	else if (attribute == HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE)
		add_grant(request, KFD_IOCTL_SVM_ATTR_ACCESS, location);
	else
		add_grant(request, KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE, location);
}

static void add_setting(struct request *request, hsa_amd_svm_attribute_pair_t pair)
{
	if (pair.attribute >= ARRAY_SIZE(flags))
		add_access(request, pair.attribute, location_of(pair.value));
	else if (flags[pair.attribute])
		add_flag(request, flags[pair.attribute], pair.value);
	else if (pair.attribute == HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG)
		add_flag(request, KFD_IOCTL_SVM_FLAG_COHERENT, pair.value == HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED);
	else if (pair.attribute == HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY)
		add(request, KFD_IOCTL_SVM_ATTR_GRANULARITY, MIN(pair.value, MAX_GRANULARITY));
	else if (pair.attribute == HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION)
		add(request, KFD_IOCTL_SVM_ATTR_PREFERRED_LOC, location_of(pair.value));
	else
		add(request, KFD_IOCTL_SVM_ATTR_PREFETCH_LOC, location_of(pair.value));
}

hsa_status_t managed_set_attributes(struct driver *driver, void *start, size_t bytes,
                                    const hsa_amd_svm_attribute_pair_t *pairs, size_t count)
{
	struct request request = { .start = (uintptr_t)start, .bytes = bytes, .operation = KFD_IOCTL_SVM_OP_SET_ATTR };
	for (size_t i = 0; i < count; i++)
		add_setting(&request, pairs[i]);
	return send(kfd_of(driver), &request);
}

enum question {
	ALL_HAVE,
	NONE_HAS,
	GRANULARITY,
	PREFERRED,
	PREFETCHED,
	ACCESS
};

static uint64_t access_of(const struct request *answered)
{
	const struct kfd_ioctl_svm_attribute *answers = answered->attributes;
	if (answered->count == ACCESS) /* the host's */
		return answers[ALL_HAVE].value & KFD_IOCTL_SVM_FLAG_HOST_ACCESS ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE
		                                                                : HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
	if (answers[ACCESS].type == KFD_IOCTL_SVM_ATTR_ACCESS_IN_PLACE)
		return HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE;
	return answers[ACCESS].type == KFD_IOCTL_SVM_ATTR_ACCESS ? HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE
	                                                         : HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
}

static uint64_t value_of(const struct kfd_ioctl_svm_attribute *answers, uint64_t attribute)
{
	switch (attribute) {
	case HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG:
		if (answers[ALL_HAVE].value & KFD_IOCTL_SVM_FLAG_COHERENT)
			return HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED;
		return answers[NONE_HAS].value & KFD_IOCTL_SVM_FLAG_COHERENT ? HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED
		                                                             : HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE;
	case HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY:
		return answers[GRANULARITY].value;
	case HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION:
		return agent_at(answers[PREFERRED].value);
	case HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION:
		return agent_at(answers[PREFETCHED].value);
	default:
		return (answers[ALL_HAVE].value & flags[attribute]) != 0;
	}
}

hsa_status_t managed_get_attribute(struct driver *driver, void *start, size_t bytes, hsa_amd_svm_attribute_pair_t *pair)
{
	struct request request = {
		.start = (uintptr_t)start, .bytes = bytes, .operation = KFD_IOCTL_SVM_OP_GET_ATTR, .count = ACCESS,
		.attributes = {
			[ALL_HAVE].type = KFD_IOCTL_SVM_ATTR_SET_FLAGS,
			[NONE_HAS].type = KFD_IOCTL_SVM_ATTR_CLR_FLAGS,
			[GRANULARITY].type = KFD_IOCTL_SVM_ATTR_GRANULARITY,
			[PREFERRED].type = KFD_IOCTL_SVM_ATTR_PREFERRED_LOC,
			[PREFETCHED].type = KFD_IOCTL_SVM_ATTR_PREFETCH_LOC,
		},
	};
	bool asks_access = pair->attribute == HSA_AMD_SVM_ATTRIB_ACCESS_QUERY;
	if (asks_access && location_of(pair->value) != KFD_IOCTL_SVM_LOCATION_SYSMEM)
		add(&request, KFD_IOCTL_SVM_ATTR_ACCESS, location_of(pair->value));
	hsa_status_t status = send(kfd_of(driver), &request);
	if (status)
		return status;
	if (asks_access)
		pair->attribute = access_of(&request);
	else
		pair->value = value_of(request.attributes, pair->attribute);
	return HSA_STATUS_SUCCESS;
}
