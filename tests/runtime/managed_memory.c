/* hsa_amd_svm_* */
#include <sys/mman.h>

#include "tests/runtime/kernel_fixture.h"

#define BYTES (2 * PAGE_BYTES)

static hsa_status_t set(void *address, size_t bytes, uint64_t attribute, uint64_t value)
{
	return hsa_amd_svm_attributes_set(address, bytes, &(hsa_amd_svm_attribute_pair_t){ attribute, value }, 1);
}

static uint64_t get(void *address, size_t bytes, uint64_t attribute)
{
	hsa_amd_svm_attribute_pair_t pair = { attribute, fixture.agent.handle };
	assert_ok(hsa_amd_svm_attributes_get(address, bytes, &pair, 1));
	return attribute == HSA_AMD_SVM_ATTRIB_ACCESS_QUERY ? pair.attribute : pair.value;
}

static char *new_pages(void *place)
{
	return mmap(place, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (place ? MAP_FIXED : 0), -1, 0);
}

/* Skips the test where there is no managed memory, having seen that the call says so too. */
static char *managed_pages(void)
{
	bool supported;
	char *pages = new_pages(NULL);
	assert_ok(hsa_system_get_info(HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED, &supported));
	assert_status(set(pages, BYTES, HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, fixture.agent.handle),
	              supported ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR);
	if (!supported)
		skip();
	return pages;
}

static void a_kernel_shares_a_live_flag(void **state)
{
	(void)state;
	assert_flags_are_live((_Atomic uint32_t *)(managed_pages() + PAGE_BYTES));
}

static void attributes_belong_to_pages_until_they_are_unmapped(void **state)
{
	(void)state;
	char *pages = managed_pages();
	assert_int_equal(get(pages, BYTES, HSA_AMD_SVM_ATTRIB_ACCESS_QUERY), HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE);
	assert_int_equal(get(pages, BYTES, HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG), HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED);
	hsa_amd_svm_attribute_pair_t pairs[] = {
		{ HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG, HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED },
		{ HSA_AMD_SVM_ATTRIB_READ_MOSTLY, true },
		{ HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY, 3 },
		{ HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION, fixture.cpu.handle },
		{ HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE, fixture.agent.handle },
	};
	assert_ok(hsa_amd_svm_attributes_set(pages + 100, 1, pairs, ARRAY_SIZE(pairs)));
	for (size_t i = 0; i < ARRAY_SIZE(pairs) - 1; i++)
		assert_int_equal(get(pages, PAGE_BYTES, pairs[i].attribute), pairs[i].value);
	assert_int_equal(get(pages, 1, HSA_AMD_SVM_ATTRIB_ACCESS_QUERY), HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE);
	assert_int_equal(get(pages, BYTES, HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG), HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE);
	assert_int_equal(get(pages, BYTES, HSA_AMD_SVM_ATTRIB_READ_MOSTLY), false);
	assert_int_equal(get(pages, BYTES, HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION), 0);
	assert_int_equal(add_positions((uint32_t *)pages, BYTES / sizeof(uint32_t)), 0);
	assert_int_equal(*(uint32_t *)(pages + BYTES - sizeof(uint32_t)), BYTES / sizeof(uint32_t));

	assert_int_equal(get(new_pages(pages), 1, HSA_AMD_SVM_ATTRIB_READ_MOSTLY), false);
}

static void a_prefetch_completes_in_its_turn(void **state)
{
	(void)state;
	char *pages = managed_pages();
	hsa_signal_t gate = fixture_signal(1), done = fixture_signal(1);
	assert_int_equal(get(pages, BYTES, HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION), 0);
	assert_ok(hsa_amd_svm_prefetch_async(pages, BYTES, fixture.agent, 1, &gate, done));
	assert_int_equal(get(pages, BYTES, HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION), fixture.agent.handle);
	sleep_ns(SETTLE_NS);
	assert_int_equal(hsa_signal_load_scacquire(done), 1);
	hsa_signal_store_screlease(gate, 0);
	assert_int_equal(fixture_wait(done), 0);
	assert_ok(hsa_amd_svm_prefetch_async(pages, BYTES, fixture.cpu, 0, NULL, (hsa_signal_t){ 0 }));
	assert_int_equal(get(pages, BYTES, HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION), fixture.cpu.handle);
}

static void managed_pages_can_be_locked(void **state)
{
	(void)state;
	uint32_t *cells = (uint32_t *)managed_pages(), *locked;
	assert_ok(hsa_amd_memory_lock(cells + 1, sizeof(*cells), NULL, 0, (void **)&locked));
	assert_int_equal(add_positions(locked, 1), 0);
	assert_ok(hsa_amd_memory_unlock(cells + 1));
	assert_int_equal(add_positions(cells, 2), 0);
	assert_int_equal(cells[1], 3);
}

static void mistakes_are_refused(void **state)
{
	(void)state;
	const hsa_status_t argument = HSA_STATUS_ERROR_INVALID_ARGUMENT;
	char *pages = managed_pages();
	hsa_amd_svm_attribute_pair_t both[] = { { HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, fixture.agent.handle },
		                                { HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS, fixture.agent.handle } };
	assert_status(hsa_amd_svm_attributes_set(pages, 1, both, 2), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
	assert_status(hsa_amd_svm_attributes_get(pages, 1, both, 1), argument);
	assert_status(set(pages, 1, HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE, 8), HSA_STATUS_ERROR_INVALID_AGENT);
	assert_status(set(pages, 1, HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION, fixture.agent.handle), argument);
	assert_status(set(pages, 1, HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG, HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE), argument);
	assert_status(set(pages, SIZE_MAX, HSA_AMD_SVM_ATTRIB_READ_MOSTLY, true), argument);
	assert_status(set((void *)UNMAPPED_ADDRESS, 1, HSA_AMD_SVM_ATTRIB_READ_MOSTLY, true), argument);
	assert_status(set(new_flags(), 1, HSA_AMD_SVM_ATTRIB_READ_MOSTLY, true), argument);
	assert_ok(hsa_amd_svm_attributes_get(new_flags(), 1, NULL, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kernel_shares_a_live_flag),
		cmocka_unit_test(attributes_belong_to_pages_until_they_are_unmapped),
		cmocka_unit_test(a_prefetch_completes_in_its_turn),
		cmocka_unit_test(managed_pages_can_be_locked),
		cmocka_unit_test(mistakes_are_refused),
	};
	return cmocka_run_group_tests(tests, open_with_kernels, fixture_close);
}
