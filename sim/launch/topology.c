#include "sim/launch/topology.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/profile.h"
#include "util/blob.h"
#include "util/macros.h"

#define TOPOLOGY KFD_SYSFS "/kfd/topology"

#define AMD_VENDOR_ID 0x1002
#define PCI_LOCATION 0x400
#define CARD_PCI_LOCATION 0x300
#define FIRST_SIMD_ID 0x80001000u
#define GWS_RESOURCES 64
#define FIRMWARE_VERSION 730
#define CPU_CLOCK_MHZ 3000
#define MEMORY_BUS_BITS 128
#define MEMORY_CLOCK_MHZ 1600

#define CAPABILITY_ATS (1u << 1)
#define CAPABILITY_DOORBELL_SHIFT 12
#define CAPABILITY_TRAP_DEBUG (1u << 15 | 1u << 29)
#define CAPABILITY_SVM (1u << 27)

#define HEAP_SYSTEM 0
#define HEAP_PUBLIC_FRAME_BUFFER 1
#define CACHE_OF_CPU_FOR_DATA 5
#define CACHE_OF_CU_FOR_DATA 9
#define GPU_CACHE_LEVELS 2
#define FIRST_LEVEL_KIB 16
#define SECOND_LEVEL_KIB 1024
#define LINK_PCIE 2
#define LINK_WEIGHT 20
#define LINK_ENABLED 1

struct writer {
	const char *folder;
	const struct settings *settings;
	const struct chip *chip; /* of the node that is being written */
	const struct driver *driver;
	bool is_card;
	FILE *file;
	int error;
};

static void close_file(struct writer *writer)
{
	if (writer->file && fclose(writer->file))
		writer->error = -errno;
	writer->file = NULL;
}

static void make_parents(char *path, size_t known_length)
{
	for (char *slash = path + known_length; (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(path, S_IRWXU);
		*slash = '/';
	}
}

/* Ends the last file and begins another. */
static PRINTF_LIKE(2, 3) void begin(struct writer *writer, const char *format, ...)
{
	close_file(writer);
	char path[PATH_MAX];
	size_t length = snprintf(path, sizeof(path), "%s", writer->folder);
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(path + length, sizeof(path) - length, format, arguments);
	va_end(arguments);
	make_parents(path, length);
	writer->file = fopen(path, "we");
	if (!writer->file)
		writer->error = -errno;
}

static PRINTF_LIKE(2, 3) void put(struct writer *writer, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	if (writer->file)
		vfprintf(writer->file, format, arguments);
	va_end(arguments);
}

static void property(struct writer *writer, const char *name, uint64_t value)
{
	put(writer, "%s %" PRIu64 "\n", name, value);
}

/* The thunk finds the CPU's name by this id. */
static uint64_t first_apic_id(void)
{
	struct blob text;
	if (blob_read_file("/proc/cpuinfo", &text))
		return 0;
	const char *line = strstr(text.data, "\napicid");
	const char *colon = line ? strchr(line, ':') : NULL;
	uint64_t id = colon ? strtoull(colon + 1, NULL, 10) : 0;
	free(text.data);
	return id;
}

static uint32_t capabilities(const struct writer *writer)
{
	uint32_t bits = (uint32_t)writer->chip->doorbell << CAPABILITY_DOORBELL_SHIFT;
	if (writer->driver->shared_node)
		bits |= CAPABILITY_ATS;
	if (!writer->settings->without[FEATURE_SVM] && chip_generation(writer->chip) >= 9)
		bits |= CAPABILITY_SVM;
	if (driver_has_runtime_enable(writer->driver) && chip_generation(writer->chip) >= 9)
		bits |= CAPABILITY_TRAP_DEBUG;
	return bits;
}

static void write_gpu_properties(struct writer *writer)
{
	const struct chip *chip = writer->chip;
	uint32_t arrays = chip->engines * chip->arrays_per_engine;
	property(writer, "simd_id_base", FIRST_SIMD_ID);
	property(writer, "max_waves_per_simd", chip->waves_per_simd);
	property(writer, "lds_size_in_kb", LDS_BYTES_PER_CU >> 10);
	property(writer, "num_gws", driver_offers_gws(writer->driver, chip) ? GWS_RESOURCES : 0);
	property(writer, "wave_front_size", chip_generation(chip) >= 10 ? 32 : 64);
	property(writer, "array_count", arrays);
	property(writer, "simd_arrays_per_engine", chip->arrays_per_engine);
	property(writer, "cu_per_simd_array", chip->cus / arrays);
	property(writer, "simd_per_cu", chip->simds_per_cu);
	property(writer, "max_slots_scratch_cu", SCRATCH_SLOTS_PER_CU);
	property(writer, "gfx_target_version", chip->version);
	property(writer, "vendor_id", AMD_VENDOR_ID);
	property(writer, "device_id", chip->device_id);
	property(writer, "location_id", writer->is_card ? CARD_PCI_LOCATION : PCI_LOCATION);
	property(writer, "domain", 0);
	property(writer, "drm_render_minor", writer->is_card ? CARD_RENDER_MINOR : RENDER_MINOR);
	property(writer, "num_sdma_engines", 0);
	property(writer, "num_cp_queues", chip_hardware_queues(chip));
	if (writer->driver->queue_checks == QUEUE_CHECKS_AT_LEAST) {
		struct save_area_sizes sizes = driver_save_area_sizes(writer->driver, chip);
		property(writer, "cwsr_size", sizes.save_bytes);
		property(writer, "ctl_stack_size", sizes.control_stack_bytes);
	}
	property(writer, "max_engine_clk_fcompute", chip->clock_mhz);
	property(writer, "local_mem_size", 0);
	property(writer, "fw_version", FIRMWARE_VERSION);
	property(writer, "capability", capabilities(writer));
	if (driver_has_runtime_enable(writer->driver))
		property(writer, "num_xcc", 1);
}

static void write_cache(struct writer *writer, unsigned node, unsigned index, unsigned level, bool is_of_cpu)
{
	begin(writer, TOPOLOGY "/nodes/%u/caches/%u/properties", node, index);
	property(writer, "processor_id_low", is_of_cpu ? first_apic_id() : FIRST_SIMD_ID);
	property(writer, "level", level);
	property(writer, "size", level == 1 ? FIRST_LEVEL_KIB : SECOND_LEVEL_KIB);
	property(writer, "cache_line_size", CACHE_LINE_BYTES);
	property(writer, "type", is_of_cpu ? CACHE_OF_CPU_FOR_DATA : CACHE_OF_CU_FOR_DATA);
}

/* Each GPU has one link, to the CPU's node. */
static unsigned link_count(const struct writer *writer, bool has_cpu, bool has_gpu)
{
	return has_cpu && !has_gpu ? 1 + writer->settings->with[EXTRA_DISCRETE_CARD] : !has_cpu;
}

static void write_link(struct writer *writer, unsigned node, unsigned index)
{
	begin(writer, TOPOLOGY "/nodes/%u/io_links/%u/properties", node, index);
	property(writer, "type", LINK_PCIE);
	property(writer, "node_from", node);
	property(writer, "node_to", node ? 0 : 1 + index);
	property(writer, "weight", LINK_WEIGHT);
	property(writer, "flags", LINK_ENABLED);
}

static uint64_t frame_buffer_bytes(const struct writer *writer)
{
	if (writer->is_card)
		return CARD_MEMORY_BYTES;
	return settings_use_carve_out(writer->settings) ? settings_carve_out_bytes(writer->settings)
	                                                : driver_memory_bytes();
}

static void write_node(struct writer *writer, unsigned node, bool has_cpu, bool has_gpu)
{
	begin(writer, TOPOLOGY "/nodes/%u/gpu_id", node);
	put(writer, "%u\n", !has_gpu ? 0 : writer->is_card ? CARD_GPU_ID : GPU_ID);
	begin(writer, TOPOLOGY "/nodes/%u/name", node);
	put(writer, "%s\n", has_gpu ? writer->chip->name : "");

	begin(writer, TOPOLOGY "/nodes/%u/properties", node);
	property(writer, "cpu_cores_count", has_cpu ? sysconf(_SC_NPROCESSORS_ONLN) : 0);
	property(writer, "simd_count", has_gpu ? writer->chip->cus * writer->chip->simds_per_cu : 0);
	property(writer, "mem_banks_count", 1);
	property(writer, "caches_count", has_gpu ? GPU_CACHE_LEVELS + has_cpu : 0);
	property(writer, "io_links_count", link_count(writer, has_cpu, has_gpu));
	property(writer, "p2p_links_count", 0);
	property(writer, "cpu_core_id_base", has_cpu ? first_apic_id() : 0);
	if (has_gpu)
		write_gpu_properties(writer);
	property(writer, "max_engine_clk_ccompute", CPU_CLOCK_MHZ);

	begin(writer, TOPOLOGY "/nodes/%u/mem_banks/0/properties", node);
	property(writer, "heap_type", has_cpu ? HEAP_SYSTEM : HEAP_PUBLIC_FRAME_BUFFER);
	property(writer, "size_in_bytes", has_cpu ? system_memory_bytes() : frame_buffer_bytes(writer));
	property(writer, "flags", 0);
	property(writer, "width", MEMORY_BUS_BITS);
	property(writer, "mem_clk_max", MEMORY_CLOCK_MHZ);

	/* The thunk finds the caches of a node without a GPU by itself. */
	for (unsigned level = 1; has_gpu && level <= GPU_CACHE_LEVELS; level++)
		write_cache(writer, node, level - 1, level, false);
	if (has_gpu && has_cpu)
		write_cache(writer, node, GPU_CACHE_LEVELS, 1, true);
	for (unsigned link = 0; link < link_count(writer, has_cpu, has_gpu); link++)
		write_link(writer, node, link);
}

static void write_device_node(struct writer *writer, const char *path, enum injection forbidding)
{
	begin(writer, "%s", path);
	if (writer->file && writer->settings->injected[forbidding])
		fchmod(fileno(writer->file), 0);
}

static void write_primary_node(struct writer *writer, const char *siblings, unsigned render_minor)
{
	unsigned minor = render_minor - RENDER_MINOR;
	begin(writer, "%s/card%u/dev", siblings, minor);
	put(writer, "%u:%u\n", RENDER_MAJOR, minor);
}

/* It comes before the APU, as on most machines that have both. */
static void write_card(struct writer *machine)
{
	struct writer writer = { machine->folder, machine->settings, &discrete_chip, machine->driver, .is_card = true };
	write_device_node(&writer, CARD_RENDER_NODE, INJECT_CARD_FORBIDDEN);
	write_primary_node(&writer, CARD_RENDER_SYSFS, CARD_RENDER_MINOR);
	write_node(&writer, 1, false, true);
	close_file(&writer);
	if (writer.error)
		machine->error = writer.error;
}

static void write_kfd(struct writer *writer)
{
	if (!writer->settings->injected[INJECT_KFD_HIDDEN])
		write_device_node(writer, KFD_NODE, INJECT_KFD_FORBIDDEN);
	begin(writer, TOPOLOGY "/generation_id");
	put(writer, "1\n");
	begin(writer, TOPOLOGY "/system_properties");
	put(writer, "platform_oem 0\nplatform_id 0\nplatform_rev 0\n");
	write_node(writer, 0, true, writer->driver->shared_node);
	bool has_card = writer->settings->with[EXTRA_DISCRETE_CARD];
	if (has_card)
		write_card(writer);
	if (!writer->driver->shared_node)
		write_node(writer, 1 + has_card, false, true);

	char link[PATH_MAX];
	snprintf(link, sizeof(link), "%s" KFD_CLASS_SYSFS, writer->folder);
	make_parents(link, strlen(writer->folder));
	if (symlink("../.." KFD_SYSFS, link))
		writer->error = -errno;
}

int topology_write(const char *folder, const struct settings *settings)
{
	if (settings->injected[INJECT_AMDGPU_MISSING])
		return 0;
	struct writer writer = { folder, settings, settings_chip(settings), .driver = &drivers[settings->driver] };
	begin(&writer, RENDER_NODE);
	write_primary_node(&writer, RENDER_SYSFS, RENDER_MINOR);
	begin(&writer, AMDGPU_MODULE_SYSFS "/initstate");
	put(&writer, "live\n");
	begin(&writer, AMDGPU_MODULE_SYSFS "/parameters/cwsr_enable");
	put(&writer, "%d\n", !settings->without[FEATURE_CWSR]);
	if (!settings->injected[INJECT_KFD_MISSING])
		write_kfd(&writer);
	close_file(&writer);
	return writer.error;
}
