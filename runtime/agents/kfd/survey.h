/* What sysfs and the render nodes tell of the GPUs. Reading it leaves KFD free for another runtime. */
#pragma once

#include "runtime/core/driver.h"

/* A missing value is 0. */
struct node_facts {
	uint32_t sysfs_node, gpu_id, render_minor, target_version;
	uint32_t cpu_cores, simds, simds_per_cu, waves_per_simd, wavefront_size, lds_kib, scratch_slots_per_cu;
	uint32_t arrays, arrays_per_engine, hardware_queues, wave_sync_count, cache_count;
	uint32_t device_id, pci_location, pci_domain, firmware_version, clock_mhz, capabilities, family;
	uint32_t save_area_bytes, control_stack_bytes;
	const struct apu *stand_in; /* see override.h */
	uint64_t ticks_per_second;
	uint64_t carve_out_bytes; /* 0 unless it is larger than what the driver gives of the system's memory */

	/* From survey_read_caches(), or from the thunk. */
	uint32_t cache_bytes[4], cache_line_bytes;
};

struct survey {
	struct node_facts gpus[DRIVER_MAX_GPUS]; /* those that are ours, or may be */
	uint32_t gpu_count;
	uint32_t other_render_minors[DRIVER_MAX_GPUS];
	uint32_t other_count;
	bool has_gpu_page_tables; /* some GPU, ours or not, has a node of its own */
};

hsa_status_t survey_take(struct survey *survey);

/* The thunk reads these too, so this is for when it is not open. */
void survey_read_caches(struct node_facts *facts);
void survey_note_cache(struct node_facts *facts, uint32_t type, uint32_t level, uint32_t kib, uint32_t line_bytes);

/* Fails with the reason unless the process may open the render node of every GPU, as the thunk will. */
hsa_status_t survey_check_render_nodes(const struct survey *survey);

/* Returns a descriptor or a negative errno. */
int survey_open_render_node(uint32_t minor);

/* False if amdgpu was told not to save the waves of a queue that it preempts. */
bool survey_saves_waves(void);
