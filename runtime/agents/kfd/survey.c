/* KFD's topology, read from sysfs and the render nodes. */
#include "runtime/agents/kfd/topology.h"

#include <amdgpu_drm.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#include "runtime/agents/kfd/diagnosis.h"
#include "util/log.h"
#include "util/sysfs.h"

#define CWSR_PARAMETER "/sys/module/amdgpu/parameters/cwsr_enable"
#define NODE_PATH_BYTES 128
#define HZ_PER_KHZ UINT64_C(1000)

static const struct {
	const char *key;
	size_t offset;
} properties[] = {
	{ "\ndrm_render_minor ", offsetof(struct node_facts, render_minor) },
	{ "\ngfx_target_version ", offsetof(struct node_facts, target_version) },
	{ "\narray_count ", offsetof(struct node_facts, arrays) },
	{ "\nsimd_arrays_per_engine ", offsetof(struct node_facts, arrays_per_engine) },
	{ "\ncwsr_size ", offsetof(struct node_facts, save_area_bytes) },
	{ "\nctl_stack_size ", offsetof(struct node_facts, control_stack_bytes) },
};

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
	*facts = (struct node_facts){ .gpu_id = strtoul(text, NULL, 10) };
	if (!facts->gpu_id || (error = read_node_file(node, "properties", text)))
		return error;

	for (size_t i = 0; i < ARRAY_SIZE(properties); i++) {
		const char *line = strstr(text, properties[i].key);
		uint32_t *value = (uint32_t *)((char *)facts + properties[i].offset);
		if (line)
			*value = strtoul(line + strlen(properties[i].key), NULL, 10);
	}
	return 0;
}

bool topology_saves_waves(void)
{
	char text[SYSFS_FILE_BYTES];
	return sysfs_read(CWSR_PARAMETER, text) != 0 || strtol(text, NULL, 10) != 0;
}

hsa_status_t topology_survey(struct survey *survey)
{
	uint32_t foreign_version = 0;
	bool hidden = false;
	survey->gpu_count = 0;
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
		/* Old kernels do not give the version. The thunk then knows the chip by its PCI id. */
		if (facts.target_version && !apu_by_version(facts.target_version)) {
			foreign_version = facts.target_version;
			log_info("KFD node %u is not an APU that Tandem drives", node);
		} else if (facts.gpu_id) {
			survey->gpus[survey->gpu_count++] = facts;
		}
	}
	if (survey->gpu_count)
		return HSA_STATUS_SUCCESS;
	if (hidden)
		return diagnose_device_node("the GPU's render node", EPERM);
	return foreign_version ? diagnose_foreign_chip(foreign_version) : diagnose_empty_topology();
}

/* Returns a descriptor or a negative errno. */
static int open_render_node(const struct node_facts *facts, char path[NODE_PATH_BYTES])
{
	snprintf(path, NODE_PATH_BYTES, "/dev/dri/renderD%u", facts->render_minor);
	int fd = open(path, O_RDWR | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

hsa_status_t topology_check_render_nodes(const struct survey *survey)
{
	for (uint32_t i = 0; i < survey->gpu_count; i++) {
		char path[NODE_PATH_BYTES];
		int fd = open_render_node(&survey->gpus[i], path);
		if (fd < 0)
			return diagnose_device_node(path, -fd);
		close(fd);
	}
	return HSA_STATUS_SUCCESS;
}

uint64_t topology_ticks_per_second(const struct node_facts *facts)
{
	char path[NODE_PATH_BYTES];
	int fd = open_render_node(facts, path);
	if (fd < 0)
		return 0;
	struct drm_amdgpu_info_device device = { 0 };
	struct drm_amdgpu_info request = { (uintptr_t)&device, sizeof(device), .query = AMDGPU_INFO_DEV_INFO };
	drmCommandWrite(fd, DRM_AMDGPU_INFO, &request, sizeof(request));
	close(fd);
	return device.gpu_counter_freq * HZ_PER_KHZ;
}
