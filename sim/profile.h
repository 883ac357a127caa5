/* The chips and the kernel drivers that the virtual APU can present. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PAGE_BYTES UINT64_C(4096)
#define GPU_ID 0x5a17u
#define RENDER_MAJOR 226
#define RENDER_MINOR 128
#define CARD_GPU_ID 0xca2du
#define CARD_RENDER_MINOR 129
#define CARD_MEMORY_BYTES (UINT64_C(8) << 30)
#define LDS_BYTES_PER_CU 65536u
#define SCRATCH_SLOTS_PER_CU 32u
#define MAX_CUS 40
#define GPU_CLOCK_KHZ 100000u

enum doorbell_type {
	DOORBELL_DWORD_OFFSET, /* 32 bits: where in the doubled ring the next packet goes */
	DOORBELL_NEXT_INDEX,   /* 32 bits */
	DOORBELL_LAST_INDEX,   /* 64 bits */
};

struct chip {
	const char *name, *product;
	uint32_t version; /* gfx_target_version: 90012 is gfx90c */
	uint32_t device_id, drm_family, clock_mhz;
	uint32_t cus, engines, arrays_per_engine;
	uint32_t simds_per_cu, waves_per_simd;
	uint32_t vgpr_bytes_per_cu;
	enum doorbell_type doorbell;
	bool has_xnack, has_iommu_v2;
};

enum queue_checks {
	QUEUE_CHECKS_NONE,
	QUEUE_CHECKS_AT_LEAST,
	QUEUE_CHECKS_EXACT,
};

struct driver {
	const char *name, *description;
	uint32_t kfd_minor, drm_minor;
	uint32_t newest_chip;
	enum queue_checks queue_checks;
	bool shared_node; /* CPU and GPU are one node, and the GPU walks the CPU's page tables */
};

/* What the driver demands of a queue's context-save area. All zero on a chip that has none. */
struct save_area_sizes {
	uint32_t control_stack_bytes, save_bytes, debug_bytes;
};

/* Each table ends with a NULL name. */
extern const struct chip chips[];
extern const struct driver drivers[];

/* A graphics card, which is no APU. */
extern const struct chip discrete_chip;

const struct chip *chip_named(const char *name);
const struct driver *driver_named(const char *name);
bool driver_accepts(const struct driver *driver, const struct chip *chip);
const struct driver *usual_driver(const struct chip *chip); /* for a user who names none */
struct save_area_sizes driver_save_area_sizes(const struct driver *driver, const struct chip *chip);

uint64_t system_memory_bytes(void);

/* The most that the driver allocates by itself. A process may lend it more. */
static inline uint64_t driver_memory_bytes(void)
{
	return system_memory_bytes() / 2 / PAGE_BYTES * PAGE_BYTES;
}

static inline uint32_t chip_generation(const struct chip *chip)
{
	return chip->version / 10000;
}

static inline uint32_t chip_waves_per_cu(const struct chip *chip)
{
	return chip->simds_per_cu * chip->waves_per_simd;
}

/* What the kernel leaves to KFD, for the whole machine. From gfx10.3 on there are 16, and it keeps 8. */
static inline uint32_t chip_hardware_queues(const struct chip *chip)
{
	return chip->version >= 100300 ? 8 : 24;
}

/* Global wave sync, as Linux 6.12 offers it with current firmware. For gfx11, Linux 6.1 does not. */
static inline bool driver_offers_gws(const struct driver *driver, const struct chip *chip)
{
	uint32_t generation = chip_generation(chip);
	return generation == 9 || (chip->version >= 100300 && (generation == 10 || driver->kfd_minor >= 14));
}

static inline uint64_t chip_lds_aperture(const struct chip *chip)
{
	return UINT64_C(1) << (chip_generation(chip) >= 9 ? 48 : 61);
}

static inline uint64_t chip_scratch_aperture(const struct chip *chip)
{
	return chip_lds_aperture(chip) + (UINT64_C(1) << (chip_generation(chip) >= 9 ? 48 : 32));
}

/* The end of what the GPU's own page tables can map. */
static inline uint64_t chip_address_limit(const struct chip *chip)
{
	return UINT64_C(1) << (chip_generation(chip) >= 9 ? 47 : 40);
}

static inline bool driver_exports_dmabufs(const struct driver *driver)
{
	return driver->kfd_minor >= 12;
}

static inline bool driver_has_runtime_enable(const struct driver *driver)
{
	return driver->kfd_minor >= 13;
}

static inline bool driver_has_event_ages(const struct driver *driver)
{
	return driver->kfd_minor >= 14;
}
