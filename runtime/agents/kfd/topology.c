#include "runtime/agents/kfd/topology.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/agents/kfd/diagnosis.h"
#include "runtime/agents/kfd/queue.h"
#include "util/cgroup.h"
#include "util/log.h"

#define KIB 1024
#define MAX_MEMORY_BANKS 16
#define MAX_QUEUES 128
#define FEWEST_HARDWARE_QUEUES 8 /* for a kernel that does not say */
#define FIRMWARE_VERSION_MASK 0x3ff
#define MAX_QUEUE_PACKETS 131072
#define KFD_RESERVED_BYTES (UINT64_C(3) << 29)

/* KFD's own figures for the save area, which it checks ours against. */
#define USUAL_VGPR_KIB_PER_CU 256
#define SAVED_BYTES_PER_CU_BUT_VGPRS 0x15000
#define CONTROL_STACK_FIXED_BYTES (sizeof(struct save_area_header) + 8)
#define GFX10_MAX_CONTROL_STACK_BYTES 0x7000
#define DEBUGGER_BYTES_PER_WAVE 32
#define DEBUGGER_ALIGNMENT 64

static struct save_area_sizes size_save_area(const struct gpu *gpu, uint32_t vgpr_kib_per_cu)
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

	return (struct save_area_sizes){
		.bytes = stack_bytes + align_up(wave_bytes, GPU_PAGE_BYTES),
		.control_stack_bytes = stack_bytes,
		.debugger_bytes = align_up(waves * DEBUGGER_BYTES_PER_WAVE, DEBUGGER_ALIGNMENT),
	};
}

static void describe_save_area(struct gpu *gpu, const struct node_facts *facts)
{
	gpu->save_area = size_save_area(gpu, gpu->apu->vgpr_kib_per_cu);
	gpu->usual_save_area = size_save_area(gpu, USUAL_VGPR_KIB_PER_CU);
	if (facts->save_area_bytes && facts->control_stack_bytes && gpu->save_area.bytes) {
		bool is_unusual = gpu->apu->vgpr_kib_per_cu > USUAL_VGPR_KIB_PER_CU;
		gpu->save_area.bytes = MAX(facts->save_area_bytes, is_unusual ? gpu->save_area.bytes : 0);
		gpu->usual_save_area.bytes = facts->save_area_bytes;
		gpu->save_area.control_stack_bytes = gpu->usual_save_area.control_stack_bytes =
		        facts->control_stack_bytes;
	}
	if (gpu->save_area.bytes != gpu->usual_save_area.bytes)
		gpu->agent.save_area = TANDEM_SAVE_AREA_UNTRIED;
}

struct xnack {
	bool is_offered, is_on;
};

static int set_xnack_mode(const struct kfd *kfd, int32_t *mode)
{
	struct kfd_ioctl_set_xnack_mode_args request = { *mode };
	int error = kfd_ioctl_insist(kfd->fd, AMDKFD_IOC_SET_XNACK_MODE, &request);
	*mode = request.xnack_enabled;
	return error;
}

/* A process starts with XNACK on wherever it can have it. On gfx9's APUs serving its faults is known to crash Linux, so
 * it stays on only with HSA_XNACK=1. A GPU that walks the CPU's page tables cannot do without it. */
static struct xnack settle_xnack(const struct kfd *kfd, const struct node_facts *facts, bool may_change)
{
	int32_t mode = -1; /* asks */
	if (kfd->minor_version < KFD_MINOR_XNACK_MODE || set_xnack_mode(kfd, &mode) != 0 || mode <= 0)
		return (struct xnack){ 0 };
	const char *wish = getenv("HSA_XNACK");
	const struct apu *apu = apu_by_version(facts->target_version);
	bool stays = facts->cpu_cores || !apu || apu->family != GFX9 || (wish && strcmp(wish, "1") == 0);
	int error = stays || !may_change ? 0 : set_xnack_mode(kfd, &(int32_t){ 0 });
	if (error)
		log_info("KFD does not turn XNACK off: %s", strerror(-error));
	return (struct xnack){ true, stays || error };
}

static void name_gpu(struct gpu *gpu, const struct apu *outward, bool xnack)
{
	struct agent_properties *properties = &gpu->agent.properties;
	const char *feature = !gpu->apu->xnack_feature ? "" : xnack ? ":xnack+" : ":xnack-";
	snprintf(properties->name, sizeof(properties->name), "%s", outward->name);
	snprintf(properties->target, sizeof(properties->target), "%s", gpu->apu->name);
	snprintf(properties->isa_name, sizeof(properties->isa_name), "amdgcn-amd-amdhsa--%s%s", outward->name, feature);
	properties->elf_machine = outward->elf_machine;
	snprintf(properties->product_name, sizeof(properties->product_name), "AMD %s", gpu->apu->code_name);
}

static void describe_gpu(struct gpu *gpu, const struct node_facts *facts, struct xnack xnack)
{
	enum gfx_family family = gpu->apu->family;
	HSA_CAPABILITY can = { .Value = facts->capabilities };
	uint32_t cus = facts->simds / facts->simds_per_cu;
	uint32_t arrays_per_engine = MAX(facts->arrays_per_engine, 1);
	uint32_t hardware_queues = facts->hardware_queues ? facts->hardware_queues : FEWEST_HARDWARE_QUEUES;
	bool saves_waves = family >= GFX8 && survey_saves_waves();
	bool serves_faults = family == GFX9 && can.ui32.SVMAPISupported;
	gpu->id = facts->gpu_id;
	gpu->render_minor = facts->render_minor;
	gpu->shared_node = facts->cpu_cores && can.ui32.HSAMMUPresent;
	gpu->debug_firmware = can.ui32.DebugSupportedFirmware;
	gpu->has_wave_sync = facts->wave_sync_count > 0;
	gpu->has_svm = can.ui32.SVMAPISupported && family >= GFX9 && !gpu->shared_node;
	gpu->doorbell_type = can.ui32.DoorbellType;
	gpu->scratch_slots_per_cu = facts->scratch_slots_per_cu;
	gpu->carve_out_bytes = facts->carve_out_bytes & ~(uint64_t)(GPU_PAGE_BYTES - 1);
	gpu->agent.properties = (struct agent_properties){
		.type = HSA_DEVICE_TYPE_GPU,
		.profile = gpu->shared_node ? HSA_PROFILE_FULL : HSA_PROFILE_BASE,
		.node = facts->sysfs_node,
		.driver_id = facts->gpu_id,
		.driver_family = facts->family,
		.chip_id = facts->device_id,
		.asic_revision = can.ui32.ASICRevision,
		.pci_location = facts->pci_location,
		.pci_domain = facts->pci_domain,
		.firmware_version = facts->firmware_version & FIRMWARE_VERSION_MASK,
		.compute_units = cus,
		.simds_per_cu = facts->simds_per_cu,
		.waves_per_cu = facts->waves_per_simd * facts->simds_per_cu,
		.wavefront_size = facts->wavefront_size,
		.shader_engines = MAX(facts->arrays / arrays_per_engine, 1),
		.arrays_per_engine = arrays_per_engine,
		.max_clock_mhz = facts->clock_mhz,
		.ticks_per_second = facts->ticks_per_second,
		.cache_line_bytes = MAX(facts->cache_line_bytes, CACHE_LINE_BYTES),
		.max_group_size = MAX_GROUP_SIZE,
		.group_segment_bytes = facts->lds_kib * KIB,
		/* The largest work-group fills a CU, and from gfx10 on a pair of them. */
		.concurrent_groups = family <= GFX9 ? cus : MAX(cus / 2, 1),
		.hardware_queues = hardware_queues,
		/* Taking turns is preemption too, and one queue is the runtime's own. */
		.max_queues = saves_waves ? MAX_QUEUES : MAX(hardware_queues - 1, 1),
		.min_queue_packets = MIN_QUEUE_PACKETS,
		.max_queue_packets = MAX_QUEUE_PACKETS,
		.system_sharing = gpu->shared_node || (serves_faults && xnack.is_on),
		.sharing_on_request = serves_faults && xnack.is_offered && !xnack.is_on,
		.can_stop_kernels = saves_waves,
		/* From gfx11 on, the groups meet at a counter in memory. */
		.cooperative_queues = gpu->has_wave_sync || family >= GFX11,
	};
	memcpy(gpu->agent.properties.cache_bytes, facts->cache_bytes, sizeof(facts->cache_bytes));
	describe_save_area(gpu, facts);
	name_gpu(gpu, facts->stand_in ? facts->stand_in : gpu->apu, xnack.is_on || gpu->shared_node);
}

/* How much of the system's memory KFD lets GPUs map. */
static uint64_t mappable_bytes(const struct kfd *kfd)
{
	uint64_t system_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * GPU_PAGE_BYTES;
	if (!kfd->has_gpu_page_tables)
		return system_bytes;
	if (kfd->minor_version < KFD_MINOR_FIXED_RESERVE)
		return system_bytes - system_bytes / 16;
	uint64_t limit = system_bytes - system_bytes / 64;
	return limit < 2 * KFD_RESERVED_BYTES ? limit / 2 : limit - KFD_RESERVED_BYTES;
}

/* NULL if the chip is none of ours. */
static struct gpu *add_gpu(struct kfd *kfd, const struct node_facts *facts, struct xnack xnack)
{
	const struct apu *apu = apu_by_version(facts->target_version);
	if (!apu || !facts->simds || !facts->simds_per_cu || kfd->driver.gpu_count == DRIVER_MAX_GPUS)
		return NULL;
	struct gpu *gpu = &kfd->gpus[kfd->driver.gpu_count];
	gpu->apu = apu;
	describe_gpu(gpu, facts, xnack);
	kfd->driver.gpus[kfd->driver.gpu_count++] = &gpu->agent;
	return gpu;
}

static void size_memory(struct kfd *kfd, const struct survey *survey)
{
	struct driver *driver = &kfd->driver;
	kfd->has_gpu_page_tables = survey->has_gpu_page_tables;
	uint64_t mappable = mappable_bytes(kfd), allowed = cgroup_memory_limit_bytes();
	driver->system_memory_bytes = MIN(mappable, allowed) & ~(uint64_t)(GPU_PAGE_BYTES - 1);
	driver->carve_out_bytes = kfd->gpus[0].carve_out_bytes;
	driver->has_managed_memory = true;
	for_each_gpu (gpu, kfd)
		driver->has_managed_memory &= gpu->has_svm;
}

hsa_status_t topology_preview(struct kfd *kfd, struct survey *survey)
{
	hsa_status_t status = survey_check_render_nodes(survey);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	struct xnack xnack = settle_xnack(kfd, &survey->gpus[0], false);
	for (struct node_facts *facts = survey->gpus; facts < survey->gpus + survey->gpu_count; facts++) {
		survey_read_caches(facts);
		add_gpu(kfd, facts, xnack);
	}
	size_memory(kfd, survey);
	return kfd->driver.gpu_count ? HSA_STATUS_SUCCESS : diagnose_empty_topology();
}

static struct node_facts *find_facts(struct survey *survey, const HsaNodeProperties *node)
{
	for (uint32_t i = 0; node->NumFComputeCores && i < survey->gpu_count; i++)
		if (survey->gpus[i].render_minor == (uint32_t)node->DrmRenderMinor)
			return &survey->gpus[i];
	return NULL;
}

static void complete_facts(struct node_facts *facts, uint32_t node_id, const HsaNodeProperties *node)
{
	if (!facts->target_version)
		facts->target_version = node->EngineId.ui32.Major * 10000 + node->EngineId.ui32.Minor * 100 +
		                        node->EngineId.ui32.Stepping;
	HsaCacheProperties *caches = node->NumCaches ? calloc(node->NumCaches, sizeof(*caches)) : NULL;
	bool known = caches && hsaKmtGetNodeCacheProperties(node_id, node->FComputeIdLo, node->NumCaches, caches) ==
	                               HSAKMT_STATUS_SUCCESS;
	for (uint32_t i = 0; known && i < node->NumCaches; i++)
		survey_note_cache(facts, caches[i].CacheType.Value, caches[i].CacheLevel, caches[i].CacheSize,
		                  caches[i].CacheLineSize);
	free(caches);
}

static void add_what_the_thunk_knows(struct gpu *gpu, uint32_t node_id, const HsaNodeProperties *node)
{
	struct agent_properties *properties = &gpu->agent.properties;
	properties->node = node_id;
	for (size_t i = 0; node->MarketingName[0] && i < sizeof(properties->product_name) - 1; i++)
		properties->product_name[i] = (char)node->MarketingName[i];

	HsaMemoryProperties banks[MAX_MEMORY_BANKS];
	uint32_t count = MIN(node->NumMemoryBanks, MAX_MEMORY_BANKS);
	if (hsaKmtGetNodeMemoryProperties(node_id, count, banks) != HSAKMT_STATUS_SUCCESS)
		return;
	for (uint32_t i = count; i-- > 0;) {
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

/* The structure has grown within one name of the shared library, which may be newer than its header was. */
static bool read_node(uint32_t node_id, HsaNodeProperties *node)
{
	HsaNodeProperties with_room[4];
	if (hsaKmtGetNodeProperties(node_id, with_room) != HSAKMT_STATUS_SUCCESS)
		return false;
	*node = with_room[0];
	return true;
}

hsa_status_t topology_describe(struct kfd *kfd, struct survey *survey)
{
	HsaSystemProperties system;
	/* Newer thunks set up the address space only with a new snapshot, and a forked child has its parent's. */
	hsaKmtReleaseSystemProperties();
	errno = 0;
	if (hsaKmtAcquireSystemProperties(&system) != HSAKMT_STATUS_SUCCESS)
		return errno == EBUSY ? diagnose_other_runtime() : diagnose_unread_topology();

	struct xnack xnack = { 0 };
	uint32_t cpu_nodes = 0, gpu_nodes = 0, foreign_version = 0;
	for (uint32_t node_id = 0; node_id < system.NumNodes; node_id++) {
		HsaNodeProperties node;
		if (!read_node(node_id, &node))
			continue;
		cpu_nodes += node.NumCPUCores > 0;
		gpu_nodes += node.NumFComputeCores > 0;
		struct node_facts *facts = find_facts(survey, &node);
		if (!facts)
			continue;
		complete_facts(facts, node_id, &node);
		if (!kfd->driver.gpu_count)
			xnack = settle_xnack(kfd, facts, true);
		struct gpu *gpu = add_gpu(kfd, facts, xnack);
		if (!gpu) {
			foreign_version = facts->target_version;
			continue;
		}
		add_what_the_thunk_knows(gpu, node_id, &node);
		gpu->first_gpu = gpu_nodes == 1;
		kfd->gpu_nodes[gpu - kfd->gpus] = node_id;
	}

	kfd->several_cpu_nodes = cpu_nodes > 1;
	kfd->has_other_gpus = gpu_nodes > 1;
	size_memory(kfd, survey);
	if (kfd->driver.gpu_count)
		return HSA_STATUS_SUCCESS;
	if (foreign_version)
		return diagnose_foreign_chip(foreign_version);
	hsa_status_t status = survey_check_render_nodes(survey);
	return status == HSA_STATUS_SUCCESS ? diagnose_empty_topology() : status;
}
