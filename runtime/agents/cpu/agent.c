/* What the CPU agent says of itself. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/abi/host_kernel.h"
#include "runtime/agents/cpu/cores.h"
#include "runtime/agents/cpu/cpu.h"
#include "runtime/agents/cpu/crew.h"
#include "runtime/agents/cpu/processor.h"
#include "runtime/core/packet.h"
#include "util/clock.h"
#include "util/sysfs.h"

#define MAX_QUEUES 128
#define MIN_QUEUE_PACKETS 64
#define MAX_QUEUE_PACKETS 131072
#define KHZ_PER_MHZ 1000
#define BYTES_PER_KIB 1024

/* A trap is a signal here. */
static hsa_status_t link_code(struct agent *agent, void *code, size_t bytes)
{
	(void)agent;
	(void)code;
	(void)bytes;
	return HSA_STATUS_SUCCESS;
}

/* x86 keeps its instruction caches coherent. */
static hsa_status_t invalidate_code_caches(struct agent *agent)
{
	(void)agent;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t queue_set_profiling(struct agent_queue *queue, bool enable)
{
	set_profiling(queue->shared, enable);
	return HSA_STATUS_SUCCESS;
}

static struct interval ticks_to_ns(struct agent *agent, struct interval ticks)
{
	(void)agent;
	return ticks;
}

static const struct agent_ops cpu_ops = {
	.queue_create = processor_create,
	.queue_ring = processor_ring,
	.queue_halt = processor_halt,
	.queue_destroy = processor_destroy,
	.queue_set_cu_mask = processor_set_cu_mask,
	.queue_set_priority = processor_set_priority,
	.queue_withdraw = processor_withdraw,
	.link_code = link_code,
	.queue_set_profiling = queue_set_profiling,
	.invalidate_code_caches = invalidate_code_caches,
	.ticks_to_ns = ticks_to_ns,
};

/* Reads no further than the first core: the kernel is slow to describe them all. */
static void read_model(struct agent_properties *properties)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	if (!file)
		return;
	char line[256];
	while (!properties->max_clock_mhz && fgets(line, sizeof(line), file)) {
		const char *value = strstr(line, ": ");
		if (value && !strncmp(line, "model name", strlen("model name")))
			snprintf(properties->name, sizeof(properties->name), "%.*s", (int)strcspn(value + 2, "\n"),
			         value + 2);
		else if (value && !strncmp(line, "cpu MHz", strlen("cpu MHz")))
			properties->max_clock_mhz = strtoul(value + 2, NULL, 10);
	}
	fclose(file);
}

/* The number at the start of a file about the first core, or 0. */
static uint32_t read_core_number(const char *name)
{
	char path[PATH_MAX];
	char text[SYSFS_FILE_BYTES];
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu0/%s", name);
	sysfs_read(path, text);
	return strtoul(text, NULL, 10);
}

static void read_clock_and_caches(struct agent_properties *properties)
{
	/* Without frequency scaling there is no such file, and the present clock is the highest. */
	uint32_t highest_mhz = read_core_number("cpufreq/cpuinfo_max_freq") / KHZ_PER_MHZ;
	if (highest_mhz)
		properties->max_clock_mhz = highest_mhz;

	/* On x86, index1 is the instruction cache. */
	static const char *const data_caches[] = { "cache/index0/size", "cache/index2/size", "cache/index3/size" };
	for (size_t i = 0; i < ARRAY_SIZE(data_caches); i++)
		properties->cache_bytes[i] = read_core_number(data_caches[i]) * BYTES_PER_KIB;
}

static void describe_processor(struct agent_properties *properties)
{
	*properties = (struct agent_properties){
		.type = HSA_DEVICE_TYPE_CPU,
		.profile = HSA_PROFILE_FULL,
		.name = "x86-64",
		.target = "host",
		.isa_name = "x86_64-unknown-linux-gnu",
		.simds_per_cu = 1,
		.waves_per_cu = 1,
		.wavefront_size = 1,
		.cache_line_bytes = CACHE_LINE_BYTES,
		.max_group_size = HOST_MAX_GROUP_SIZE,
		.group_segment_bytes = HOST_GROUP_SEGMENT_BYTES,
		.max_queues = MAX_QUEUES,
		.min_queue_packets = MIN_QUEUE_PACKETS,
		.max_queue_packets = MAX_QUEUE_PACKETS,
		.ticks_per_second = NS_PER_S,
		.system_sharing = true,
		.can_stop_kernels = true,
	};
	read_model(properties);
	read_clock_and_caches(properties);
	memcpy(properties->product_name, properties->name, sizeof(properties->product_name));
}

struct agent *cpu_agent_open(void)
{
	static struct agent agent;
	if (!agent.ops) /* only the cores that the process may use can change */
		describe_processor(&agent.properties);
	agent.ops = &cpu_ops;
	signal_set_helper(processor_help);
	cores_open();
	agent.properties.compute_units = cores_count();
	agent.properties.concurrent_groups = crew_concurrent_groups();
	return &agent;
}

void cpu_agent_close(void)
{
	crew_close();
}
