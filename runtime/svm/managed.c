/* hsa_amd_svm_*: the application's own pages, which the driver maps for the GPUs at the host's addresses. The driver
 * also keeps the attributes, since only it learns when the pages are unmapped. */
#include <inttypes.h>
#include <unistd.h>

#include "runtime/core/runtime.h"
#include "runtime/svm/address_map.h"

struct pages {
	void *start;
	size_t bytes;
};

static hsa_status_t check_support(void)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!runtime.driver->has_managed_memory)
		return fail(HSA_STATUS_ERROR,
		            "managed memory needs a GPU from gfx9 on, and a kernel with CONFIG_HSA_AMD_SVM");
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t find_pages(void *address, size_t bytes, struct pages *pages)
{
	hsa_status_t status = check_support();
	if (status)
		return status;
	size_t page = getpagesize(), lead = (uintptr_t)address % page;
	if (!address || !bytes || (uintptr_t)address > INTPTR_MAX || bytes > INTPTR_MAX - (uintptr_t)address)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "cannot manage %zu bytes at %p", bytes, address);
	if (range_is_runtimes(address_describe(address)))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "%p is the runtime's memory, and only the application's own can be managed", address);
	*pages = (struct pages){ (char *)address - lead, align_up(lead + bytes, page) };
	return HSA_STATUS_SUCCESS;
}

static bool grants_or_denies(uint64_t attribute)
{
	return attribute >= HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE && attribute <= HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS;
}

static hsa_status_t check_agent(uint64_t handle)
{
	return agents_check(&(hsa_agent_t){ handle }, 1);
}

static hsa_status_t check_setting(hsa_amd_svm_attribute_pair_t pair)
{
	if (grants_or_denies(pair.attribute) || (pair.attribute == HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION && pair.value))
		return check_agent(pair.value);
	if (pair.attribute > AMD_SVM_ATTRIB_GPU_EXEC || pair.attribute == HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION ||
	    (pair.attribute == HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG && pair.value > HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "attribute %#" PRIx64 " cannot be set to %#" PRIx64,
		            pair.attribute, pair.value);
	return HSA_STATUS_SUCCESS;
}

static bool set_the_same(hsa_amd_svm_attribute_pair_t a, hsa_amd_svm_attribute_pair_t b)
{
	return grants_or_denies(a.attribute) ? grants_or_denies(b.attribute) && a.value == b.value
	                                     : a.attribute == b.attribute;
}

hsa_status_t hsa_amd_svm_attributes_set(void *address, size_t bytes, hsa_amd_svm_attribute_pair_t *pairs, size_t count)
{
	struct pages pages = { 0 };
	hsa_status_t status = find_pages(address, bytes, &pages);
	if (status || !count)
		return status;
	if (!pairs)
		return fail_null("attribute_list");
	for (size_t i = 0; i < count; i++) {
		if ((status = check_setting(pairs[i])))
			return status;
		for (size_t earlier = 0; earlier < i; earlier++)
			if (set_the_same(pairs[earlier], pairs[i]))
				return fail(HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
				            "attributes %zu and %zu set the same thing", earlier, i);
	}
	return runtime.driver->ops->set_attributes(runtime.driver, pages.start, pages.bytes, pairs, count);
}

hsa_status_t hsa_amd_svm_attributes_get(void *address, size_t bytes, hsa_amd_svm_attribute_pair_t *pairs, size_t count)
{
	if (!count) /* HIP asks so of the runtime's own memory, when it knows all the answers already */
		return check_support();
	struct pages pages = { 0 };
	hsa_status_t status = find_pages(address, bytes, &pages);
	if (!status && !pairs)
		return fail_null("attribute_list");
	for (size_t i = 0; !status && i < count; i++) {
		if (pairs[i].attribute == HSA_AMD_SVM_ATTRIB_ACCESS_QUERY)
			status = check_agent(pairs[i].value);
		else if (pairs[i].attribute > AMD_SVM_ATTRIB_GPU_EXEC)
			status = fail_attribute(pairs[i].attribute);
		if (!status)
			status =
			        runtime.driver->ops->get_attribute(runtime.driver, pages.start, pages.bytes, &pairs[i]);
	}
	return status;
}

/* No program can tell where a page lies, so the driver hears of the wish at once. Only the signal keeps its turn. */
hsa_status_t hsa_amd_svm_prefetch_async(void *address, size_t bytes, hsa_agent_t agent, uint32_t dependency_count,
                                        const hsa_signal_t *dependencies, hsa_signal_t completion)
{
	struct pages pages = { 0 };
	const hsa_amd_svm_attribute_pair_t wish = { HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION, agent.handle };
	hsa_status_t status;
	if ((status = find_pages(address, bytes, &pages)) || (status = check_agent(agent.handle)) ||
	    (status = runtime.driver->ops->set_attributes(runtime.driver, pages.start, pages.bytes, &wish, 1)))
		return status;
	return completion.handle ? copy_nothing_async(dependency_count, dependencies, completion) : HSA_STATUS_SUCCESS;
}
