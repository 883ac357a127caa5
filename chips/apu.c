#include "chips/apu.h"

#include <string.h>

#include "util/config.h"

enum {
	GFX9_GENERIC = 0x51,
	GFX10_1_GENERIC = 0x52,
	GFX10_3_GENERIC = 0x53,
	GFX11_GENERIC = 0x54,
};

const struct apu apus[] = {
	{ "gfx700", 70000, GFX7, 0x22, 0, false, 256, "Kaveri", false },
	{ "gfx703", 70003, GFX7, 0x25, 0, false, 256, "Kabini", true },
	{ "gfx801", 80001, GFX8, 0x28, 0, true, 256, "Carrizo", false },
	{ "gfx810", 80100, GFX8, 0x2b, 0, true, 256, "Stoney Ridge", true },
	{ "gfx902", 90002, GFX9, 0x2d, GFX9_GENERIC, true, 256, "Raven", false },
	{ "gfx909", 90009, GFX9, 0x31, GFX9_GENERIC, true, 256, "Raven 2", true },
	{ "gfx90c", 90012, GFX9, 0x32, GFX9_GENERIC, true, 256, "Renoir", false },
	{ "gfx942", 90402, GFX9, 0x4c, 0, true, 512, "MI300A", true },
	{ "gfx1013", 100103, GFX10_1, 0x42, GFX10_1_GENERIC, true, 256, "Cyan Skillfish", false },
	{ "gfx1033", 100303, GFX10_3, 0x39, GFX10_3_GENERIC, false, 256, "Van Gogh", false },
	{ "gfx1035", 100305, GFX10_3, 0x3d, GFX10_3_GENERIC, false, 256, "Rembrandt", false },
	{ "gfx1036", 100306, GFX10_3, 0x45, GFX10_3_GENERIC, false, 256, "Raphael", false },
	{ "gfx1103", 110003, GFX11, 0x44, GFX11_GENERIC, false, 256, "Phoenix", false },
	{ "gfx1150", 110500, GFX11, 0x43, GFX11_GENERIC, false, 256, "Strix Point", false },
	{ "gfx1151", 110501, GFX11, 0x4a, GFX11_GENERIC, false, 384, "Strix Halo", false },
	{ "gfx1152", 110502, GFX11, 0x55, GFX11_GENERIC, false, 256, "Krackan Point", false },
	{ "gfx1153", 110503, GFX11, 0x58, GFX11_GENERIC, false, 256, "Krackan Point 2", false },
	{ 0 },
};

const struct apu *apu_by_name(const char *name)
{
	for (const struct apu *apu = apus; apu->name; apu++)
		if (strcmp(apu->name, name) == 0)
			return apu;
	return NULL;
}

const struct apu *apu_by_version(uint32_t target_version)
{
	for (const struct apu *apu = apus; apu->name; apu++)
		if (apu->target_version == target_version && !apu->is_compiled_only)
			return apu;
	return NULL;
}

bool apu_is_target(const struct apu *apu)
{
	return TANDEM_LLVM_VERSION >= 20 || strcmp(apu->name, "gfx1153") != 0;
}

unsigned apu_isa_version(const struct apu *apu)
{
	return apu->target_version / 10000 * 1000 + apu->target_version % 10000;
}
