/* The GPU's page table, and the lifetime of what is in it. */
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "tests/sim/driver/scenario.h"

/* Runs a packet that must fault, and returns what the driver tells the process. */
static struct kfd_hsa_memory_exception_data provoke_fault(hsa_kernel_dispatch_packet_t packet)
{
	struct queue queue = queue_open();
	struct kfd_event_data event = { .event_id = create_event(KFD_IOC_EVENT_MEMORY) };
	queue_submit(&queue, &packet);
	assert_true(wait_event(&event, FOR_LONG_MS));
	assert_int_equal(event.memory_exception_data.gpu_id, client.gpu_id);
	assert_false(is_complete(&packet));
	return event.memory_exception_data;
}

static void assert_store_faults(uint32_t *word, bool is_present)
{
	struct kfd_hsa_memory_exception_data fault = provoke_fault(DISPATCH("store_version", 1, ADDRESS(word)));
	assert_int_equal(fault.va, ADDRESS(word) & ~(uint64_t)(PAGE - 1));
	assert_int_equal(fault.failure.NotPresent, !is_present);
	assert_int_equal(fault.failure.ReadOnly, is_present);
}

static void assert_store_arrives(uint64_t gpu_address, const uint32_t *word)
{
	struct queue queue = queue_open();
	run_to_end(&queue, DISPATCH("store_version", 1, gpu_address));
	assert_int_equal(*word, 1);
}

static void unmapped_buffer_faults(void)
{
	assert_store_faults((uint32_t *)allocate_unmapped(PAGE, FINE).pointer + 5, false);
}

static void read_only_buffer_faults(void)
{
	assert_store_faults(allocate(PAGE, FINE & ~MEMORY_FLAG(WRITABLE)), true);
}

static void code_must_be_executable(void)
{
	client.code = allocate(128 << 10, FINE & ~MEMORY_FLAG(EXECUTABLE));
	kernels_load(1);
	assert_true(provoke_fault(DISPATCH("store_version", 1, 0)).failure.NoExecute);
}

static void host_pointer_faults(void)
{
	assert_store_faults(cpu_pages(PAGE), false);
}

static void host_pointer_works(void)
{
	uint32_t *word = test_calloc(1, sizeof(*word));
	assert_store_arrives(ADDRESS(word), word);
	test_free(word);
}

static void protected_host_page_faults(void)
{
	uint32_t *page = cpu_pages(PAGE);
	mprotect(page, PAGE, PROT_READ);
	assert_store_faults(page, true);
}

static void *unmap_page(void *page)
{
	return munmap(page, PAGE) ? MAP_FAILED : page;
}

static void *replace_page(void *page)
{
	return mmap(page, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;
	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	assert_int_equal(sched_setaffinity(0, sizeof(cpus), &cpus), 0);
}

struct theft {
	void *(*take)(void *page);
	void *page;
};

static void *take_page_meekly(void *argument)
{
	const struct theft *theft = argument;
	sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){ 0 });
	return theft->take(theft->page);
}

/* The thread that takes it gives way to the GPU's, which so runs at every point of the call at which it can. */
static void take_page_from_running_kernel(void *(*take)(void *page))
{
	stay_on_this_cpu();
	struct queue queue = queue_open();
	struct kfd_event_data event = { .event_id = create_event(KFD_IOC_EVENT_MEMORY) };
	struct theft theft = { take, cpu_pages(PAGE) };
	start_waiting(&queue, "wait_atomic", theft.page);
	pthread_t thread;
	void *taken;
	assert_int_equal(pthread_create(&thread, NULL, take_page_meekly, &theft), 0);
	assert_int_equal(pthread_join(thread, &taken), 0);
	assert_ptr_equal(taken, theft.page);
	assert_true(wait_event(&event, FOR_LONG_MS));
	assert_int_equal(event.memory_exception_data.va, ADDRESS(theft.page));
}

static void host_page_is_unmapped_under_a_kernel(void)
{
	take_page_from_running_kernel(unmap_page);
}

static void host_page_is_replaced_under_a_kernel(void)
{
	take_page_from_running_kernel(replace_page);
}

static uint64_t register_elsewhere(void *page)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args args = {
		.va_addr = ADDRESS(cpu_pages(PAGE)),
		.size = PAGE,
		.mmap_offset = ADDRESS(page),
		.gpu_id = client.gpu_id,
		.flags = FINE_USERPTR,
	};
	assert_int_equal(kfd(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &args), 0);
	assert_int_equal(map_to_gpu(args.handle), 0);
	return args.va_addr;
}

static void userptr_has_its_own_gpu_address(void)
{
	uint32_t *page = cpu_pages(PAGE);
	assert_store_arrives(register_elsewhere(page), page);
	assert_store_faults(page, false);
}

static void svm_range_is_reached_until_it_is_unmapped(void)
{
	uint32_t *pages = cpu_pages(3 * PAGE), *middle = pages + PAGE / sizeof(*pages);
	assert_int_equal(set_svm_attribute(pages, 3 * PAGE, KFD_IOCTL_SVM_ATTR_ACCESS, client.gpu_id), 0);
	assert_store_arrives(ADDRESS(middle), middle);
	assert_ptr_equal(mmap(middle, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
	                 middle);
	assert_store_arrives(ADDRESS(pages), pages);
	assert_store_faults(middle, false);
}

static void svm_api_is_absent(void)
{
	assert_int_equal(node_property("capability") & 0x08000000, 0);
	assert_int_equal(set_svm_attribute(cpu_pages(PAGE), PAGE, KFD_IOCTL_SVM_ATTR_ACCESS, client.gpu_id), EPERM);
}

static void svm_ranges_and_buffers_exclude_each_other(void)
{
	const uint32_t access = KFD_IOCTL_SVM_ATTR_ACCESS;
	assert_int_equal(set_svm_attribute(allocate(PAGE, FINE_USERPTR), PAGE, access, client.gpu_id), EADDRINUSE);
	assert_int_equal(set_svm_attribute(allocate(PAGE, FINE), PAGE, access, client.gpu_id), EFAULT);
	void *page = cpu_pages(PAGE);
	assert_int_equal(set_svm_attribute(page, PAGE, access, client.gpu_id), 0);
	struct kfd_ioctl_alloc_memory_of_gpu_args args = { ADDRESS(page), PAGE, .gpu_id = client.gpu_id,
		                                           .flags = FINE };
	assert_int_equal(kfd(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &args), EADDRINUSE);
}

static void xnack_changes_only_without_queues(void)
{
	struct kfd_ioctl_set_xnack_mode_args mode = { -1 };
	assert_int_equal(kfd(AMDKFD_IOC_SET_XNACK_MODE, &mode), 0);
	assert_int_equal(mode.xnack_enabled, 1);
	struct queue queue = queue_open();
	mode.xnack_enabled = 0;
	assert_int_equal(kfd(AMDKFD_IOC_SET_XNACK_MODE, &mode), EBUSY);
	assert_int_equal(queue_destroy(&queue), 0);
	assert_int_equal(kfd(AMDKFD_IOC_SET_XNACK_MODE, &mode), 0);
}

static void xnack_is_refused(void)
{
	assert_int_equal(kfd(AMDKFD_IOC_SET_XNACK_MODE, &(struct kfd_ioctl_set_xnack_mode_args){ 1 }), EPERM);
}

static void fault_stops_every_queue(void)
{
	struct queue other = queue_open();
	_Atomic uint32_t *word = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t waiting = start_waiting(&other, "wait_atomic", word);
	provoke_fault(DISPATCH("store_version", 1, 0));
	*word = 1;
	let_time_pass();
	assert_false(is_complete(&waiting));
	assert_int_equal(queue_destroy(&other), 0);
}

static void second_dispatch_faults(void)
{
	uint32_t *word = allocate(PAGE, FINE);
	assert_store_arrives(ADDRESS(word), word);
	assert_true(provoke_fault(DISPATCH("store_version", 1, ADDRESS(word))).failure.NotPresent);
}

static void mapped_buffer_cannot_be_freed(void)
{
	struct kfd_ioctl_free_memory_of_gpu_args args = { allocate_mapped(PAGE, FINE).handle };
	assert_int_equal(kfd(AMDKFD_IOC_FREE_MEMORY_OF_GPU, &args), EBUSY);
	assert_int_equal(unmap_from_gpu(args.handle), 0);
	assert_int_equal(kfd(AMDKFD_IOC_FREE_MEMORY_OF_GPU, &args), 0);
}

static void ring_in_use_cannot_be_unmapped(void)
{
	struct queue queue = queue_open();
	assert_int_equal(unmap_from_gpu(queue.ring_handle), EBUSY);
	assert_int_equal(queue_destroy(&queue), 0);
	assert_int_equal(unmap_from_gpu(queue.ring_handle), 0);
}

static void munmap_of_mapped_memory(void)
{
	/* Were the whole buffer to go, a later allocation could take its place. */
	uint32_t *pages = allocate(2 * PAGE, FINE_USERPTR);
	assert_ptr_equal(replace_page(pages), pages);
	assert_store_faults(pages, false);
	munmap(allocate(3 * PAGE, FINE), PAGE);
}

const struct scenario memory_scenarios[] = {
	SCENARIO(unmapped_buffer_faults, "", "error [page-fault]", "queue 0, packet 0, kernel store_version",
	         "_store_dword", "address 0x"),
	SCENARIO(read_only_buffer_faults, "", "error [page-fault]", "read-only"),
	SCENARIO(code_must_be_executable, "", "error [page-fault]", "not executable"),
	SCENARIO(host_pointer_faults, "--xnack off", "error [page-fault]"),
	SCENARIO(host_pointer_faults, "--gpu gfx1103 --allow page-fault", "allowed [page-fault]"),
	SCENARIO(host_pointer_works, "--xnack on", NULL),
	SCENARIO(protected_host_page_faults, "--xnack on", "error [page-fault]"),
	SCENARIO(host_page_is_unmapped_under_a_kernel, "", "error [page-fault]"),
	SCENARIO(host_page_is_replaced_under_a_kernel, "", "error [page-fault]"),
	SCENARIO(userptr_has_its_own_gpu_address, "--xnack off", "error [page-fault]"),
	SCENARIO(svm_range_is_reached_until_it_is_unmapped, "--xnack off", "error [page-fault]"),
	SCENARIO(svm_api_is_absent, "--without svm", NULL),
	SCENARIO(svm_ranges_and_buffers_exclude_each_other, "", NULL),
	SCENARIO(xnack_changes_only_without_queues, "", NULL),
	SCENARIO(xnack_is_refused, "--gpu gfx1035", NULL),
	SCENARIO(fault_stops_every_queue, "", "error [page-fault]", "null pointer"),
	SCENARIO(second_dispatch_faults, "--inject page-fault=2", "injected [page-fault]"),
	SCENARIO(mapped_buffer_cannot_be_freed, "", "error [memory-lifetime]"),
	SCENARIO(ring_in_use_cannot_be_unmapped, "", "error [memory-lifetime]"),
	SCENARIO(munmap_of_mapped_memory, "", "error [memory-lifetime]: 8192 bytes", "12288 bytes were unmapped"),
	{ 0 },
};
