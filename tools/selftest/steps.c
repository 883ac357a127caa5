#include "tools/selftest/steps.h"

#include "tools/stress/scenarios/list.h"
#include "util/macros.h"

#define STEP(name, function, summary, advice) { { name, summary, function, 0 }, advice }
#define LINUX_LOG "`sudo dmesg | grep -iE 'amdgpu|kfd'`"

const struct step steps[] = {
	STEP("driver", step_driver, "The driver opens, and has the device",
	     "Do what the reason above says. `tandem selftest --device cpu` tests the rest of Tandem without the GPU"),
	STEP("memory", step_memory, "Memory can be allocated, written and read",
	     "Close programs that use much memory, and look for a refusal in " LINUX_LOG),
	STEP("barrier", step_barrier, "A queue takes a barrier packet, and completes it when its signal allows",
	     "The GPU's firmware reads the queue. Update linux-firmware, and look for a timeout in " LINUX_LOG),
	STEP("interrupt", step_interrupt, "A packet's completion wakes a sleeping thread",
	     "See whether the count of amdgpu in /proc/interrupts rises, and boot without amdgpu.msi=0 or pci=nomsi"),
	STEP("compiler", step_compiler, "The kernels of the later steps compile",
	     "`tandem info` shows whether the compiler is there. If it is not, install Tandem again"),
	STEP("kernel", step_kernel, "A kernel reads and writes a buffer",
	     "Look for a page fault or a reset in " LINUX_LOG ", and unset HSA_XNACK if it is set"),
	STEP("scratch", step_scratch, "A kernel keeps a large private array",
	     "Update linux-firmware, since the firmware sets up private memory, and look for a page fault "
	     "in " LINUX_LOG),
	STEP("local-memory", step_local_memory, "The work-items of a group share local memory",
	     "Undo any overclocking or undervolting, and look for an exception in " LINUX_LOG),
	STEP("flag-to-host", step_flag_to_host, "The host sees a flag of a kernel that is still running",
	     "The GPU may be caching fine-grained memory. Boot without amdgpu options, or try a newer Linux"),
	STEP("flag-to-kernel", step_flag_to_kernel, "A running kernel sees a flag of the host",
	     "The GPU may be caching fine-grained memory. Boot without amdgpu options, or try a newer Linux"),
	STEP("atomics", try_every_atomic, "Every atomic of 32 and 64 bits holds against a contending host",
	     "Do not use that operation between host and GPU here. `tandem stress --only atomics` tries it at length"),
	STEP("timestamps", step_timestamps, "The device times a kernel as the host does",
	     "Only profiling needs them. Run this again if the machine was suspended, or else update linux-firmware"),
	STEP("channel", try_channel_each_way, "A channel carries messages to a running kernel, and from one",
	     "Run this again on an idle machine. `tandem stress --only channels` tries other shapes"),
	STEP("dispatch-latency", step_dispatch_latency, "Enqueueing an empty kernel and waiting for its end",
	     "One kernel worked and many did not. Look for a reset in " LINUX_LOG),
	STEP("flag-latency", step_flag_latency, "A flag's round trip between the host and a running kernel",
	     "Run this again on an idle machine. `tandem stress --only spin-flags` tries flags at length"),
};

const size_t step_count = ARRAY_SIZE(steps);

_Static_assert(ARRAY_SIZE(steps) <= MAX_SCENARIOS, "each step needs a result");
