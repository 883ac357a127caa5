#include "runtime/agents/kfd/survey.h"

#include <amdgpu_drm.h>
#include <fcntl.h>
#include <hsakmttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#include "chips/apu.h"
#include "runtime/agents/kfd/diagnosis.h"
#include "runtime/agents/kfd/override.h"
#include "util/log.h"
#include "util/sysfs.h"

#define CWSR_PARAMETER "/sys/module/amdgpu/parameters/cwsr_enable"
#define VISIBLE_VARIABLE "ROCR_VISIBLE_DEVICES"
#define NODE_PATH_BYTES 128
#define HZ_PER_KHZ UINT64_C(1000)
#define KIB 1024

#define FACT(key, field) { key, offsetof(struct node_facts, field) }
static const struct {
	const char *key;
	size_t offset;
} properties[] = {
	FACT("drm_render_minor", render_minor),
	FACT("gfx_target_version", target_version),
	FACT("cpu_cores_count", cpu_cores),
	FACT("simd_count", simds),
	FACT("simd_per_cu", simds_per_cu),
	FACT("max_waves_per_simd", waves_per_simd),
	FACT("wave_front_size", wavefront_size),
	FACT("lds_size_in_kb", lds_kib),
	FACT("max_slots_scratch_cu", scratch_slots_per_cu),
	FACT("array_count", arrays),
	FACT("simd_arrays_per_engine", arrays_per_engine),
	FACT("num_cp_queues", hardware_queues),
	FACT("num_gws", wave_sync_count),
	FACT("caches_count", cache_count),
	FACT("device_id", device_id),
	FACT("location_id", pci_location),
	FACT("domain", pci_domain),
	FACT("fw_version", firmware_version),
	FACT("max_engine_clk_fcompute", clock_mhz),
	FACT("capability", capabilities),
	FACT("cwsr_size", save_area_bytes),
	FACT("ctl_stack_size", control_stack_bytes),
};

/* Each line has a key, a space and a number. */
static uint64_t property(const char *text, const char *key)
{
	size_t length = strlen(key);
	for (const char *found = text; (found = strstr(found, key)); found += length)
		if ((found == text || found[-1] == '\n') && found[length] == ' ')
			return strtoull(found + length, NULL, 10);
	return 0;
}

static int read_node_file(uint32_t node, const char *name, char text[SYSFS_FILE_BYTES])
{
	char path[NODE_PATH_BYTES];
	snprintf(path, sizeof(path), KFD_TOPOLOGY "/nodes/%u/%s", node, name);
	return sysfs_read(path, text);
}

/* Returns 0 or a negative errno. A CPU's node has the gpu_id 0. */
static int read_node(uint32_t node, struct node_facts *facts)
{
	char text[SYSFS_FILE_BYTES];
	int error = read_node_file(node, "gpu_id", text);
	*facts = (struct node_facts){ .sysfs_node = node, .gpu_id = strtoul(text, NULL, 10) };
	if (!facts->gpu_id || (error = read_node_file(node, "properties", text)))
		return error;
	for (size_t i = 0; i < ARRAY_SIZE(properties); i++)
		*(uint32_t *)((char *)facts + properties[i].offset) = property(text, properties[i].key);
	return 0;
}

void survey_note_cache(struct node_facts *facts, uint32_t type, uint32_t level, uint32_t kib, uint32_t line_bytes)
{
	HsaCacheType kind = { .Value = type };
	if (!kind.ui32.HSACU || !kind.ui32.Data || level - 1 >= ARRAY_SIZE(facts->cache_bytes) ||
	    facts->cache_bytes[level - 1])
		return;
	facts->cache_bytes[level - 1] = kib * KIB;
	facts->cache_line_bytes = MAX(facts->cache_line_bytes, line_bytes);
}

void survey_read_caches(struct node_facts *facts)
{
	for (uint32_t i = 0; i < facts->cache_count; i++) {
		char name[NODE_PATH_BYTES / 2], text[SYSFS_FILE_BYTES];
		snprintf(name, sizeof(name), "caches/%u/properties", i);
		read_node_file(facts->sysfs_node, name, text);
		survey_note_cache(facts, property(text, "type"), property(text, "level"), property(text, "size"),
		                  property(text, "cache_line_size"));
	}
}

static const char *render_node_path(uint32_t minor, char path[NODE_PATH_BYTES])
{
	snprintf(path, NODE_PATH_BYTES, "/dev/dri/renderD%u", minor);
	return path;
}

int survey_open_render_node(uint32_t minor)
{
	char path[NODE_PATH_BYTES];
	int fd = open(render_node_path(minor, path), O_RDWR | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static void ask_drm(int fd, uint32_t query, void *answer, uint32_t bytes)
{
	struct drm_amdgpu_info request = { (uintptr_t)answer, bytes, .query = query };
	drmCommandWrite(fd, DRM_AMDGPU_INFO, &request, sizeof(request));
}

/* Some kernels never allocate from the carve-out, and then give the node's bank the size of the driver's share. */
static uint64_t large_carve_out_bytes(const struct node_facts *facts, struct drm_amdgpu_info_vram_gtt sizes)
{
	char text[SYSFS_FILE_BYTES];
	if (facts->cpu_cores || sizes.vram_size <= sizes.gtt_size ||
	    read_node_file(facts->sysfs_node, "mem_banks/0/properties", text) ||
	    property(text, "heap_type") != HSA_HEAPTYPE_FRAME_BUFFER_PUBLIC)
		return 0;
	uint64_t bank_bytes = property(text, "size_in_bytes");
	return bank_bytes > sizes.gtt_size ? MIN(bank_bytes, sizes.vram_size) : 0;
}

static void ask_render_node(struct node_facts *facts)
{
	int fd = survey_open_render_node(facts->render_minor);
	if (fd < 0)
		return;
	struct drm_amdgpu_info_device device = { 0 };
	struct drm_amdgpu_info_vram_gtt sizes = { 0 };
	ask_drm(fd, AMDGPU_INFO_DEV_INFO, &device, sizeof(device));
	ask_drm(fd, AMDGPU_INFO_VRAM_GTT, &sizes, sizeof(sizes));
	close(fd);
	facts->ticks_per_second = device.gpu_counter_freq * HZ_PER_KHZ;
	facts->family = device.family;
	facts->carve_out_bytes = large_carve_out_bytes(facts, sizes);
}

bool survey_saves_waves(void)
{
	char text[SYSFS_FILE_BYTES];
	return sysfs_read(CWSR_PARAMETER, text) != 0 || strtol(text, NULL, 10) != 0;
}

/* As ROCr reads it: GPUs by their places among all that KFD has, up to the first item that names none. An APU has no
 * unique id, so an item that is one is about another GPU. */
static bool is_visible(uint32_t place)
{
	const char *item = getenv(VISIBLE_VARIABLE);
	if (!item)
		return true;
	for (;; item++) {
		item += strspn(item, " ");
		size_t length = strcspn(item, ", ");
		bool is_number = length && strspn(item, "0123456789") == length;
		if (is_number && strtoul(item, NULL, 10) == place)
			return true;
		if ((!is_number && strncasecmp(item, "GPU-", strlen("GPU-")) != 0) || !(item = strchr(item, ',')))
			return false;
	}
}

hsa_status_t survey_take(struct survey *survey)
{
	uint32_t foreign_version = 0, places = 0, unwanted_place = UINT32_MAX;
	bool hidden = false;
	*survey = (struct survey){ 0 };
	for (uint32_t node = 0; survey->gpu_count < DRIVER_MAX_GPUS; node++) {
		struct node_facts facts;
		int error = read_node(node, &facts);
		if (error == -EPERM) { /* a device cgroup hides this GPU */
			hidden = true;
			continue;
		}
		if (error == -ENOENT && node > 0)
			break;
		if (error)
			return no_gpu("cannot read " KFD_TOPOLOGY " (%s): mount sysfs", strerror(-error));
		survey->has_gpu_page_tables |= facts.gpu_id && !facts.cpu_cores;
		if (!facts.gpu_id)
			continue;
		uint32_t place = places++;
		/* Old kernels do not give the version. The thunk then knows the chip by its PCI id. */
		bool is_foreign = facts.target_version && !apu_by_version(facts.target_version);
		if (is_foreign || !is_visible(place)) {
			if (is_foreign)
				foreign_version = facts.target_version;
			else
				unwanted_place = place;
			log_info("KFD node %u is %s", node,
			         is_foreign ? "not an APU that Tandem drives" : "left out by " VISIBLE_VARIABLE);
			if (survey->other_count < DRIVER_MAX_GPUS)
				survey->other_render_minors[survey->other_count++] = facts.render_minor;
		} else {
			hsa_status_t status = override_read(&facts);
			if (status != HSA_STATUS_SUCCESS)
				return status;
			ask_render_node(&facts);
			survey->gpus[survey->gpu_count++] = facts;
		}
	}
	if (survey->gpu_count)
		return HSA_STATUS_SUCCESS;
	if (unwanted_place != UINT32_MAX)
		return no_gpu(VISIBLE_VARIABLE " leaves the APU out: add %u to it, or unset it", unwanted_place);
	if (hidden)
		return diagnose_device_node("the GPU's render node", EPERM);
	return foreign_version ? diagnose_foreign_chip(foreign_version) : diagnose_empty_topology();
}

hsa_status_t survey_check_render_nodes(const struct survey *survey)
{
	char path[NODE_PATH_BYTES];
	for (uint32_t i = 0; i < survey->gpu_count; i++) {
		int fd = survey_open_render_node(survey->gpus[i].render_minor);
		if (fd < 0)
			return diagnose_device_node(render_node_path(survey->gpus[i].render_minor, path), -fd);
		close(fd);
	}
	/* Opening it would wake a card. */
	for (uint32_t i = 0; i < survey->other_count; i++)
		if (access(render_node_path(survey->other_render_minors[i], path), R_OK | W_OK) != 0 && errno != EPERM)
			return diagnose_other_render_node(path, errno);
	return HSA_STATUS_SUCCESS;
}
