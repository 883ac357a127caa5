#include "runtime/core/apu.h"

#include <string.h>

enum {
	GFX9_GENERIC = 0x51,
	GFX10_1_GENERIC = 0x52,
	GFX10_3_GENERIC = 0x53,
	GFX11_GENERIC = 0x54,
};

static const struct apu apus[] = {
	{ "gfx700", 70000, GFX7, 0x22, 0, false, 256, "Kaveri" },
	{ "gfx801", 80001, GFX8, 0x28, 0, true, 256, "Carrizo" },
	{ "gfx902", 90002, GFX9, 0x2d, GFX9_GENERIC, true, 256, "Raven" },
	{ "gfx90c", 90012, GFX9, 0x32, GFX9_GENERIC, true, 256, "Renoir" },
	{ "gfx1013", 100103, GFX10_1, 0x42, GFX10_1_GENERIC, true, 256, "Cyan Skillfish" },
	{ "gfx1033", 100303, GFX10_3, 0x39, GFX10_3_GENERIC, false, 256, "Van Gogh" },
	{ "gfx1035", 100305, GFX10_3, 0x3d, GFX10_3_GENERIC, false, 256, "Rembrandt" },
	{ "gfx1036", 100306, GFX10_3, 0x45, GFX10_3_GENERIC, false, 256, "Raphael" },
	{ "gfx1103", 110003, GFX11, 0x44, GFX11_GENERIC, false, 256, "Phoenix" },
	{ "gfx1150", 110500, GFX11, 0x43, GFX11_GENERIC, false, 256, "Strix Point" },
	{ "gfx1151", 110501, GFX11, 0x4a, GFX11_GENERIC, false, 384, "Strix Halo" },
	{ "gfx1152", 110502, GFX11, 0x55, GFX11_GENERIC, false, 256, "Krackan Point" },
	{ "gfx1153", 110503, GFX11, 0x58, GFX11_GENERIC, false, 256, "Krackan Point 2" },
};

const struct apu *apu_by_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(apus); i++)
		if (strcmp(apus[i].name, name) == 0)
			return &apus[i];
	return NULL;
}

const struct apu *apu_by_version(uint32_t target_version)
{
	for (size_t i = 0; i < ARRAY_SIZE(apus); i++)
		if (apus[i].target_version == target_version)
			return &apus[i];
	return NULL;
}
