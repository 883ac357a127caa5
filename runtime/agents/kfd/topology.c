/* The properties of the GPUs, from the thunk, the survey and the table of APUs. */
#include "runtime/agents/kfd/topology.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/agents/kfd/diagnosis.h"
#include "runtime/agents/kfd/queue.h"
#include "util/cgroup.h"
#include "util/log.h"

#define KIB 1024
#define MAX_MEMORY_BANKS 16
#define MAX_QUEUES 128
#define MAX_QUEUE_PACKETS 131072
#define KFD_RESERVED_BYTES (UINT64_C(3) << 29)

/* KFD's own figures for the save area, which it checks ours against. */
#define USUAL_VGPR_KIB_PER_CU 256
#define SAVED_BYTES_PER_CU_BUT_VGPRS 0x15000
#define CONTROL_STACK_FIXED_BYTES (sizeof(struct save_area_header) + 8)
#define GFX10_MAX_CONTROL_STACK_BYTES 0x7000
#define DEBUGGER_BYTES_PER_WAVE 32
#define DEBUGGER_ALIGNMENT 64

static struct save_area_sizes size_save_area(const struct gpu *gpu, const struct node_facts *facts,
                                             uint32_t vgpr_kib_per_cu)
{
	const struct agent_properties *properties = &gpu->agent.properties;
	enum gfx_family family = gpu->apu->family;
	if (family == GFX7)
		return (struct save_area_sizes){ 0 };

	uint32_t cus = properties->compute_units;
	uint32_t waves = family <= GFX9 ? MIN(cus * 40, properties->shader_engines * 512) : cus * 32;
	uint32_t stack_bytes_per_wave = family <= GFX9 ? 8 : 12;
	uint32_t stack_bytes = align_up(CONTROL_STACK_FIXED_BYTES + waves * stack_bytes_per_wave, GPU_PAGE_BYTES);
	if (family == GFX10_1 || family == GFX10_3)
		stack_bytes = MIN(stack_bytes, GFX10_MAX_CONTROL_STACK_BYTES);
	uint32_t wave_bytes = cus * (vgpr_kib_per_cu * KIB + SAVED_BYTES_PER_CU_BUT_VGPRS);

	bool stated = facts->save_area_bytes && facts->control_stack_bytes;
	return (struct save_area_sizes){
		.bytes = stated ? facts->save_area_bytes : stack_bytes + align_up(wave_bytes, GPU_PAGE_BYTES),
		.control_stack_bytes = stated ? facts->control_stack_bytes : stack_bytes,
		.debugger_bytes = align_up(waves * DEBUGGER_BYTES_PER_WAVE, DEBUGGER_ALIGNMENT),
	};
}

/* HSA_XNACK means what it means to ROCr. Without it the kernel's default stands. */
static bool settle_xnack(const struct kfd *kfd)
{
	if (kfd->minor_version < KFD_MINOR_XNACK_MODE)
		return false;
	const char *wish = getenv("HSA_XNACK");
	if (wish && (strcmp(wish, "0") == 0 || strcmp(wish, "1") == 0) &&
	    hsaKmtSetXNACKMode(*wish == '1') != HSAKMT_STATUS_SUCCESS)
		log_info("KFD refuses HSA_XNACK=%s", wish);
	HSAint32 mode = 0;
	return hsaKmtGetXNACKMode(&mode) == HSAKMT_STATUS_SUCCESS && mode > 0;
}

static void name_gpu(struct gpu *gpu, const HsaNodeProperties *node, bool xnack)
{
	struct agent_properties *properties = &gpu->agent.properties;
	const char *feature = !gpu->apu->xnack_feature ? "" : xnack ? ":xnack+" : ":xnack-";
	snprintf(properties->name, sizeof(properties->name), "%s", gpu->apu->name);
	snprintf(properties->target, sizeof(properties->target), "%s", gpu->apu->name);
	snprintf(properties->isa_name, sizeof(properties->isa_name), "amdgcn-amd-amdhsa--%s%s", gpu->apu->name,
	         feature);
	for (size_t i = 0; i < sizeof(properties->product_name) - 1; i++)
		properties->product_name[i] = (char)node->MarketingName[i];
	if (!properties->product_name[0])
		snprintf(properties->product_name, sizeof(properties->product_name), "AMD %s", gpu->apu->code_name);
}

static void describe_caches(struct agent_properties *properties, const HsaNodeProperties *node)
{
	HsaCacheProperties *caches = node->NumCaches ? calloc(node->NumCaches, sizeof(*caches)) : NULL;
	bool known = caches && hsaKmtGetNodeCacheProperties(properties->node, node->FComputeIdLo, node->NumCaches,
	                                                    caches) == HSAKMT_STATUS_SUCCESS;
	for (uint32_t i = 0; known && i < node->NumCaches; i++) {
		uint32_t level = caches[i].CacheLevel - 1;
		if (!caches[i].CacheType.ui32.HSACU || !caches[i].CacheType.ui32.Data ||
		    level >= ARRAY_SIZE(properties->cache_bytes) || properties->cache_bytes[level])
			continue;
		properties->cache_bytes[level] = caches[i].CacheSize * KIB;
		properties->cache_line_bytes = MAX(properties->cache_line_bytes, caches[i].CacheLineSize);
	}
	free(caches);
}

/* Returns how many banks there are. */
static uint32_t read_banks(uint32_t node_id, const HsaNodeProperties *node, HsaMemoryProperties banks[MAX_MEMORY_BANKS])
{
	uint32_t count = MIN(node->NumMemoryBanks, MAX_MEMORY_BANKS);
	return hsaKmtGetNodeMemoryProperties(node_id, count, banks) == HSAKMT_STATUS_SUCCESS ? count : 0;
}

static void describe_memory(struct gpu *gpu, const HsaNodeProperties *node)
{
	struct agent_properties *properties = &gpu->agent.properties;
	HsaMemoryProperties banks[MAX_MEMORY_BANKS];
	for (uint32_t i = read_banks(properties->node, node, banks); i-- > 0;) {
		if (banks[i].HeapType == HSA_HEAPTYPE_GPU_LDS)
			gpu->group_aperture = banks[i].VirtualBaseAddress;
		if (banks[i].HeapType == HSA_HEAPTYPE_GPU_SCRATCH)
			gpu->private_aperture = banks[i].VirtualBaseAddress;
		if (banks[i].Width) {
			properties->memory_width_bits = banks[i].Width;
			properties->memory_clock_mhz = banks[i].MemoryClockMax;
		}
	}
}

static void describe_gpu(struct gpu *gpu, uint32_t node_id, const HsaNodeProperties *node,
                         const struct node_facts *facts, bool xnack)
{
	enum gfx_family family = gpu->apu->family;
	uint32_t cus = node->NumFComputeCores / node->NumSIMDPerCU;
	uint32_t arrays_per_engine = MAX(facts->arrays_per_engine, 1);
	gpu->id = facts->gpu_id;
	gpu->shared_node = node->NumCPUCores && node->Capability.ui32.HSAMMUPresent;
	gpu->debug_firmware = node->Capability.ui32.DebugSupportedFirmware;
	gpu->doorbell_type = node->Capability.ui32.DoorbellType;
	gpu->scratch_slots_per_cu = node->MaxSlotsScratchCU;
	gpu->agent.properties = (struct agent_properties){
		.type = HSA_DEVICE_TYPE_GPU,
		.profile = gpu->shared_node ? HSA_PROFILE_FULL : HSA_PROFILE_BASE,
		.node = node_id,
		.chip_id = node->DeviceId,
		.asic_revision = node->Capability.ui32.ASICRevision,
		.pci_location = node->LocationId,
		.pci_domain = node->Domain,
		.firmware_version = node->EngineId.ui32.uCode,
		.compute_units = cus,
		.simds_per_cu = node->NumSIMDPerCU,
		.waves_per_cu = node->MaxWavesPerSIMD * node->NumSIMDPerCU,
		.wavefront_size = node->WaveFrontSize,
		.shader_engines = MAX(facts->arrays / arrays_per_engine, 1),
		.arrays_per_engine = arrays_per_engine,
		.max_clock_mhz = node->MaxEngineClockMhzFCompute,
		.ticks_per_second = topology_ticks_per_second(facts),
		.cache_line_bytes = CACHE_LINE_BYTES,
		.max_group_size = MAX_GROUP_SIZE,
		.group_segment_bytes = node->LDSSizeInKB * KIB,
		/* The largest work-group fills a CU, and from gfx10 on a pair of them. */
		.concurrent_groups = family <= GFX9 ? cus : MAX(cus / 2, 1),
		.max_queues = MAX_QUEUES,
		.min_queue_packets = MIN_QUEUE_PACKETS,
		.max_queue_packets = MAX_QUEUE_PACKETS,
		.system_sharing =
		        gpu->shared_node || (xnack && family == GFX9 && node->Capability.ui32.SVMAPISupported),
		.can_stop_kernels = family >= GFX8 && topology_saves_waves(),
	};
	gpu->save_area = size_save_area(gpu, facts, gpu->apu->vgpr_kib_per_cu);
	gpu->usual_save_area = size_save_area(gpu, facts, USUAL_VGPR_KIB_PER_CU);
	name_gpu(gpu, node, xnack || gpu->shared_node);
	describe_caches(&gpu->agent.properties, node);
	describe_memory(gpu, node);
}

static const struct node_facts *find_facts(const struct survey *survey, const HsaNodeProperties *node)
{
	for (uint32_t i = 0; i < survey->gpu_count; i++)
		if (survey->gpus[i].render_minor == (uint32_t)node->DrmRenderMinor)
			return &survey->gpus[i];
	return NULL;
}

static uint32_t target_version(const struct node_facts *facts, const HsaNodeProperties *node)
{
	if (facts->target_version)
		return facts->target_version;
	return node->EngineId.ui32.Major * 10000 + node->EngineId.ui32.Minor * 100 + node->EngineId.ui32.Stepping;
}

static uint64_t system_bytes_of(uint32_t node_id, const HsaNodeProperties *node)
{
	HsaMemoryProperties banks[MAX_MEMORY_BANKS];
	uint64_t bytes = 0;
	for (uint32_t i = read_banks(node_id, node, banks); i-- > 0;)
		if (banks[i].HeapType == HSA_HEAPTYPE_SYSTEM)
			bytes += banks[i].SizeInBytes;
	return bytes;
}

/* How much of the system's memory KFD lets GPUs map. */
static uint64_t mappable_bytes(const struct kfd *kfd, uint64_t system_bytes)
{
	if (!kfd->has_gpu_page_tables)
		return system_bytes;
	if (kfd->minor_version < KFD_MINOR_FIXED_RESERVE)
		return system_bytes - system_bytes / 16;
	uint64_t limit = system_bytes - system_bytes / 64;
	return limit < 2 * KFD_RESERVED_BYTES ? limit / 2 : limit - KFD_RESERVED_BYTES;
}

hsa_status_t topology_describe(struct kfd *kfd, const struct survey *survey)
{
	HsaSystemProperties system;
	if (hsaKmtAcquireSystemProperties(&system) != HSAKMT_STATUS_SUCCESS)
		return no_gpu("libhsakmt cannot read " KFD_TOPOLOGY ": HSAKMT_DEBUG_LEVEL=7 may show why");

	bool xnack = settle_xnack(kfd);
	uint32_t cpu_nodes = 0, gpu_nodes = 0, foreign_version = 0;
	uint64_t system_bytes = 0;
	for (uint32_t node_id = 0; node_id < system.NumNodes; node_id++) {
		HsaNodeProperties node;
		if (hsaKmtGetNodeProperties(node_id, &node) != HSAKMT_STATUS_SUCCESS)
			continue;
		cpu_nodes += node.NumCPUCores > 0;
		gpu_nodes += node.NumFComputeCores > 0;
		system_bytes += node.NumCPUCores ? system_bytes_of(node_id, &node) : 0;
		kfd->has_gpu_page_tables |= node.NumFComputeCores && !node.NumCPUCores;

		const struct node_facts *facts = find_facts(survey, &node);
		if (!facts || !node.NumFComputeCores || !node.NumSIMDPerCU || kfd->driver.gpu_count == DRIVER_MAX_GPUS)
			continue;
		struct gpu *gpu = &kfd->gpus[kfd->driver.gpu_count];
		gpu->apu = apu_by_version(target_version(facts, &node));
		if (!gpu->apu) {
			foreign_version = target_version(facts, &node);
			continue;
		}
		describe_gpu(gpu, node_id, &node, facts, xnack);
		gpu->first_gpu = gpu_nodes == 1;
		kfd->gpu_nodes[kfd->driver.gpu_count] = node_id;
		kfd->driver.gpus[kfd->driver.gpu_count++] = &gpu->agent;
	}

	kfd->several_cpu_nodes = cpu_nodes > 1;
	uint64_t mappable = mappable_bytes(kfd, system_bytes), allowed = cgroup_memory_limit_bytes();
	kfd->driver.system_memory_bytes = MIN(mappable, allowed) & ~(uint64_t)(GPU_PAGE_BYTES - 1);
	for_each_gpu (gpu, kfd)
		gpu->agent.properties.local_memory_bytes = kfd->driver.system_memory_bytes;
	if (kfd->driver.gpu_count)
		return HSA_STATUS_SUCCESS;
	if (foreign_version)
		return diagnose_foreign_chip(foreign_version);
	hsa_status_t status = topology_check_render_nodes(survey);
	return status == HSA_STATUS_SUCCESS ? diagnose_empty_topology() : status;
}
