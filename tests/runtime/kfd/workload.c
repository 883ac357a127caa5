/* Goes twice through all that the KFD agent does, and bears any call's failure. It fails only on a wrong result, and
 * prints how the rounds went and what the process still holds. Usage: workload CODE_OBJECT */
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <hsa/hsa_ext_amd.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tandem/hsa_ext.h>
#include <unistd.h>

#include "runtime/agents/kfd/ioctl.h"
#include "runtime/core/rocr.h"
#include "util/clock.h"
#include "util/macros.h"

#define WAIT_LIMIT_NS (30 * NS_PER_S)
#define SHARED_BYTES (1 << 17)
#define STRIDE 32
#define EXPECTED_SUM (256 * (256 / STRIDE - 1) / 2)

static _Atomic int buffers, queues, events;

/* Stands before the virtual APU's. */
int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;
	va_start(arguments, request);
	void *argument = va_arg(arguments, void *);
	va_end(arguments);
	int (*next)(int, unsigned long, ...) = dlsym(RTLD_NEXT, "ioctl");
	int result = next(fd, request, argument);
	if (result == 0) {
		buffers += (request == AMDKFD_IOC_ALLOC_MEMORY_OF_GPU) - (request == AMDKFD_IOC_FREE_MEMORY_OF_GPU);
		queues += (request == AMDKFD_IOC_CREATE_QUEUE) - (request == AMDKFD_IOC_DESTROY_QUEUE);
		events += (request == AMDKFD_IOC_CREATE_EVENT) - (request == AMDKFD_IOC_DESTROY_EVENT);
	}
	return result;
}

/* libhsakmt 5.2 loses its list of GPUs, 4 bytes, when it is opened again after a failed start. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libhsakmt.so";
}

struct round {
	hsa_agent_t gpu;
	hsa_region_t kernarg_region;
	hsa_queue_t *queue;
	hsa_executable_symbol_t kernel;
	hsa_signal_t done;
};

static _Noreturn void die(const char *what)
{
	printf("wrong: %s\n", what);
	exit(EXIT_FAILURE);
}

static bool ok(hsa_status_t status)
{
	if (status != HSA_STATUS_SUCCESS && !*tandem_last_error())
		die("a failure has no cause");
	return status == HSA_STATUS_SUCCESS;
}

static hsa_status_t find_gpu(hsa_agent_t agent, void *gpu)
{
	hsa_device_type_t type;
	hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
	*(hsa_agent_t *)gpu = agent;
	return type == HSA_DEVICE_TYPE_GPU ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static hsa_status_t find_kernarg_region(hsa_region_t region, void *found)
{
	uint32_t flags = 0;
	hsa_region_get_info(region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags);
	*(hsa_region_t *)found = region;
	return flags & HSA_REGION_GLOBAL_FLAG_KERNARG ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static bool load(struct round *round, int file)
{
	hsa_code_object_reader_t reader;
	hsa_executable_t executable;
	return ok(hsa_code_object_reader_create_from_file(file, &reader)) &&
	       ok(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL,
	                                    &executable)) &&
	       ok(hsa_executable_load_agent_code_object(executable, round->gpu, reader, NULL, NULL)) &&
	       ok(hsa_executable_freeze(executable, NULL)) &&
	       ok(hsa_executable_get_symbol_by_name(executable, "sum_256.kd", &round->gpu, &round->kernel));
}

static bool open_queue(struct round *round)
{
	return ok(hsa_queue_create(round->gpu, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 0, 0, &round->queue)) &&
	       ok(hsa_amd_queue_set_priority(round->queue, HSA_AMD_QUEUE_PRIORITY_LOW)) &&
	       ok(hsa_amd_queue_cu_set_mask(round->queue, 32, &(uint32_t){ 0xf })) &&
	       ok(hsa_amd_profiling_set_profiler_enabled(round->queue, true));
}

static void submit(const struct round *round, void *kernargs)
{
	hsa_kernel_dispatch_packet_t *packet = round->queue->base_address;
	packet->workgroup_size_x = packet->workgroup_size_y = packet->workgroup_size_z = 1;
	packet->grid_size_x = packet->grid_size_y = packet->grid_size_z = 1;
	packet->kernarg_address = kernargs;
	packet->completion_signal = round->done;
	hsa_executable_symbol_get_info(round->kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &packet->kernel_object);
	hsa_executable_symbol_get_info(round->kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
	                               &packet->private_segment_size);
	uint32_t header = HSA_PACKET_TYPE_KERNEL_DISPATCH |
	                  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
	                  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
	uint32_t one_dimension = 1 << 16;
	hsa_queue_store_write_index_relaxed(round->queue, 1);
	atomic_store_explicit((_Atomic uint32_t *)packet, header | one_dimension, memory_order_release);
	hsa_signal_store_screlease(round->queue->doorbell_signal, 0);
}

static bool dispatch(struct round *round)
{
	static _Alignas(4096) int sum;
	struct {
		void *sums;
		int stride;
		char hidden[512];
	} *kernargs;
	sum = 0;
	if (!ok(hsa_memory_allocate(round->kernarg_region, sizeof(*kernargs), (void **)&kernargs)) ||
	    !ok(hsa_amd_memory_lock(&sum, sizeof(sum), NULL, 0, &kernargs->sums)) ||
	    !ok(hsa_signal_create(1, 0, NULL, &round->done)))
		return false;
	kernargs->stride = STRIDE;
	submit(round, kernargs);
	hsa_signal_value_t value = hsa_signal_wait_scacquire(round->done, HSA_SIGNAL_CONDITION_LT, 1, WAIT_LIMIT_NS,
	                                                     HSA_WAIT_STATE_BLOCKED);
	if (value > 0 || (value < 0 && !tandem_queue_error(round->queue)))
		die("the dispatch neither ended nor failed");
	if (value == 0 && sum != EXPECTED_SUM)
		die("the sum");
	hsa_amd_profiling_dispatch_time_t time;
	return value == 0 && ok(hsa_amd_profiling_get_dispatch_time(round->gpu, round->done, &time));
}

static hsa_status_t take_first_pool(hsa_amd_memory_pool_t pool, void *found)
{
	*(hsa_amd_memory_pool_t *)found = pool;
	return HSA_STATUS_INFO_BREAK;
}

/* An export that fails must leave the memory as it was. */
static bool share_from(hsa_amd_memory_pool_t pool)
{
	char *memory, *view;
	hsa_amd_ipc_memory_t handle;
	if (!ok(hsa_amd_memory_pool_allocate(pool, SHARED_BYTES, 0, (void **)&memory)))
		return false;
	memory[1] = 1;
	bool is_shared = ok(hsa_amd_ipc_memory_create(memory, SHARED_BYTES, &handle)) &&
	                 ok(hsa_amd_ipc_memory_attach(&handle, SHARED_BYTES, 0, NULL, (void **)&view));
	if (memory[1] != 1 || (is_shared && view[1] != 1))
		die("the shared memory");
	return is_shared;
}

static bool share(const struct round *round)
{
	hsa_amd_memory_pool_t pool;
	hsa_amd_vmem_alloc_handle_t handle;
	hsa_signal_t signal;
	void *start;
	const hsa_amd_memory_access_desc_t access = { HSA_ACCESS_PERMISSION_RW, round->gpu };
	hsa_amd_agent_iterate_memory_pools(round->gpu, take_first_pool, &pool);
	return share_from(pool) && share_from((hsa_amd_memory_pool_t){ round->kernarg_region.handle }) &&
	       ok(hsa_amd_signal_create(0, 0, NULL, HSA_AMD_SIGNAL_IPC, &signal)) &&
	       ok(hsa_amd_vmem_address_reserve(&start, SHARED_BYTES, 0, 0)) &&
	       ok(hsa_amd_vmem_handle_create(pool, SHARED_BYTES, MEMORY_TYPE_NONE, 0, &handle)) &&
	       ok(hsa_amd_vmem_map(start, SHARED_BYTES, 0, handle, 0)) &&
	       ok(hsa_amd_vmem_set_access(start, SHARED_BYTES, &access, 1));
}

/* Shutting down has to free everything. */
static const char *run_round(int file)
{
	struct round round;
	if (!ok(hsa_init()))
		die("the CPU agent needs no ioctl");
	const char *outcome = "no-gpu";
	if (hsa_iterate_agents(find_gpu, &round.gpu) == HSA_STATUS_INFO_BREAK) {
		hsa_agent_iterate_regions(round.gpu, find_kernarg_region, &round.kernarg_region);
		outcome = load(&round, file) && open_queue(&round) && dispatch(&round) && share(&round) ? "done"
		                                                                                        : "failed";
	}
	hsa_shut_down();
	return outcome;
}

static int count_entries(const char *path)
{
	int count = 0;
	DIR *folder = opendir(path);
	if (!folder)
		die(path);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

int main(int argc, char **argv)
{
	int file = argc == 2 ? open(argv[1], O_RDONLY) : -1;
	if (file < 0)
		die("the code object");
	const char *first = run_round(file), *second = run_round(file);
	printf("%s %s buffers %d queues %d events %d descriptors %d\n", first, second, buffers, queues, events,
	       count_entries("/proc/self/fd"));
	return EXIT_SUCCESS;
}
