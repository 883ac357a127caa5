#include "sim/profile.h"

#include <string.h>
#include <unistd.h>

#include "util/macros.h"

#define USUAL_VGPR_BYTES 0x40000
#define SGPR_LDS_AND_HWREG_BYTES 0x15000
#define CONTROL_STACK_OVERHEAD_BYTES 48
#define GFX10_CONTROL_STACK_LIMIT 0x7000
#define WAVES_PER_ENGINE_BEFORE_GFX10 512
#define SAVED_WAVES_PER_CU_FROM_GFX10 32
#define DEBUG_BYTES_PER_WAVE 32

// clang-format off
const struct chip chips[] = {
	/* name, product, version, PCI id, DRM family, MHz, CUs, engines, arrays, SIMDs, waves, VGPR bytes */
	{ "gfx700", "Kaveri (A10-7850K)", 70000, 0x130f, 125, 720, 8, 1, 1, 4, 10, 0x40000,
	  DOORBELL_DWORD_OFFSET, .has_iommu_v2 = true },
	{ "gfx801", "Carrizo (FX-8800P)", 80001, 0x9874, 135, 800, 8, 1, 1, 4, 10, 0x40000,
	  DOORBELL_NEXT_INDEX, .has_iommu_v2 = true },
	{ "gfx902", "Raven (Ryzen 5 2400G)", 90002, 0x15dd, 142, 1250, 11, 1, 1, 4, 10, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = true, .has_iommu_v2 = true },
	{ "gfx90c", "Renoir (Ryzen 7 4800U)", 90012, 0x1636, 142, 1750, 8, 1, 1, 4, 10, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = true },
	{ "gfx1013", "Cyan Skillfish (BC-250)", 100103, 0x13fe, 143, 2000, 24, 2, 2, 2, 20, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = false },
	{ "gfx1033", "Van Gogh (Steam Deck)", 100303, 0x163f, 144, 1600, 8, 1, 1, 2, 16, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = false },
	{ "gfx1035", "Rembrandt (Radeon 680M)", 100305, 0x1681, 146, 2200, 12, 1, 2, 2, 16, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = false },
	{ "gfx1036", "Raphael (Ryzen 9 7950X)", 100306, 0x164e, 149, 2200, 2, 1, 1, 2, 16, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = false },
	{ "gfx1103", "Phoenix (Radeon 780M)", 110003, 0x15bf, 148, 2700, 12, 1, 2, 2, 16, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = false },
	{ "gfx1150", "Strix Point (Radeon 890M)", 110500, 0x150e, 150, 2900, 16, 1, 2, 2, 16, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = false },
	{ "gfx1151", "Strix Halo (Radeon 8060S)", 110501, 0x1586, 150, 2900, 40, 2, 2, 2, 16, 0x60000,
	  DOORBELL_LAST_INDEX, .has_xnack = false },
	{ "gfx1152", "Krackan (Radeon 860M)", 110502, 0x1114, 150, 3000, 8, 1, 2, 2, 16, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = false },
	{ "gfx1153", "Krackan 2 (Radeon 840M)", 110503, 0x1902, 150, 2800, 4, 1, 1, 2, 16, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = false },
	{ 0 },
};

const struct chip discrete_chip =
	{ "gfx1102", "Navi 33 (Radeon RX 7600)", 110002, 0x7480, 145, 2250, 32, 2, 2, 2, 16, 0x40000,
	  DOORBELL_LAST_INDEX, .has_xnack = false };

const struct driver drivers[] = {
	/* name, description, KFD minor, DRM minor, newest chip */
	{ "linux-6.12", "checks a queue's buffers; event ages", 17, 61, 110502, QUEUE_CHECKS_AT_LEAST, false },
	{ "mainline", "the same, but demands exact sizes", 17, 61, 110503, QUEUE_CHECKS_EXACT, false },
	{ "linux-6.1", "no checks of buffers, no event ages", 11, 49, 110003, QUEUE_CHECKS_NONE, false },
	{ "linux-6.1-iommu", "CPU and GPU share one node and its page tables", 11, 49, 110003, QUEUE_CHECKS_NONE, true },
	{ 0 },
};
// clang-format on

const struct chip *chip_named(const char *name)
{
	const struct chip *chip = chips;
	while (chip->name && strcmp(chip->name, name) != 0)
		chip++;
	return chip->name ? chip : NULL;
}

const struct driver *driver_named(const char *name)
{
	const struct driver *driver = drivers;
	while (driver->name && strcmp(driver->name, name) != 0)
		driver++;
	return driver->name ? driver : NULL;
}

bool driver_accepts(const struct driver *driver, const struct chip *chip)
{
	return chip->version <= driver->newest_chip && (chip->has_iommu_v2 || !driver->shared_node);
}

const struct driver *usual_driver(const struct chip *chip)
{
	const struct driver *driver = drivers;
	while (!driver_accepts(driver, chip))
		driver++;
	return driver;
}

struct save_area_sizes driver_save_area_sizes(const struct driver *driver, const struct chip *chip)
{
	uint32_t generation = chip_generation(chip);
	if (generation < 8)
		return (struct save_area_sizes){ 0 };

	uint32_t waves = chip->cus * SAVED_WAVES_PER_CU_FROM_GFX10;
	if (generation < 10)
		waves = MIN(chip->cus * chip_waves_per_cu(chip), chip->engines * WAVES_PER_ENGINE_BEFORE_GFX10);
	uint32_t stack_bytes_per_wave = generation < 10 ? 8 : 12;
	uint32_t stack_bytes = align_up(CONTROL_STACK_OVERHEAD_BYTES + waves * stack_bytes_per_wave, PAGE_BYTES);
	if (generation == 10)
		stack_bytes = MIN(stack_bytes, GFX10_CONTROL_STACK_LIMIT);

	/* The driver that demands exact sizes does not yet know of gfx1151's larger register file. */
	uint32_t vgpr_bytes = driver->queue_checks == QUEUE_CHECKS_EXACT ? USUAL_VGPR_BYTES : chip->vgpr_bytes_per_cu;
	return (struct save_area_sizes){
		.control_stack_bytes = stack_bytes,
		.save_bytes = stack_bytes + align_up(chip->cus * (vgpr_bytes + SGPR_LDS_AND_HWREG_BYTES), PAGE_BYTES),
		.debug_bytes = waves * DEBUG_BYTES_PER_WAVE,
	};
}

uint64_t system_memory_bytes(void)
{
	return (uint64_t)sysconf(_SC_PHYS_PAGES) * PAGE_BYTES;
}
