/* What stops the whole GPU: page faults and resets. */
#include "sim/cp/gpu.h"

void gpu_stop_for_fault(struct gpu *gpu, struct fault fault)
{
	gpu->stopped = true;
	struct kfd_hsa_memory_exception_data details = {
		.failure.NotPresent = !fault.present,
		.failure.ReadOnly = fault.present && fault.needed == PAGE_WRITABLE,
		.failure.NoExecute = fault.present && fault.needed == PAGE_EXECUTABLE,
		.va = fault.address - fault.address % PAGE_BYTES,
		.gpu_id = GPU_ID,
	};
	events_memory_fault(gpu->events, &details);
}

static const char *describe(struct fault fault)
{
	if (fault.needed == PAGE_EXECUTABLE)
		return fault.present ? "code or a ring lies in memory that is not executable"
		                     : "code or a ring lies in memory that is not mapped to the GPU";
	if (fault.needed == PAGE_WRITABLE)
		return fault.present ? "the GPU wrote to read-only memory"
		                     : "the GPU wrote to memory that is not mapped to it";
	return "the GPU read memory that is not mapped to it";
}

void gpu_page_fault(struct gpu *gpu, struct site site)
{
	if (gpu->stopped)
		return;
	struct fault fault = gpu->memory.table.fault;
	site.address = fault.address;
	report_error(RULE_PAGE_FAULT, &site, "%s%s; every queue of the process stops", describe(fault),
	             fault.address ? "" : " (a null pointer)");
	gpu_stop_for_fault(gpu, fault);
}

void gpu_reset(struct gpu *gpu)
{
	gpu->stopped = true;
	gpu->was_reset = true;
	events_gpu_reset(gpu->events, GPU_ID);
}
