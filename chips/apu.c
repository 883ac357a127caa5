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
	{ "gfx700", 70000, GFX7, 0x22, 0, false, 256, "Kaveri", .skips_traps = true },
	{ "gfx703", 70003, GFX7, 0x25, 0, false, 256, "Kabini", .is_compiled_only = true, .skips_traps = true },
	{ "gfx801", 80001, GFX8, 0x28, 0, true, 256, "Carrizo", .skips_traps = false },
	{ "gfx810", 80100, GFX8, 0x2b, 0, true, 256, "Stoney Ridge", .is_compiled_only = true },
	{ "gfx902", 90002, GFX9, 0x2d, GFX9_GENERIC, true, 256, "Raven", .skips_traps = false },
	{ "gfx909", 90009, GFX9, 0x31, GFX9_GENERIC, true, 256, "Raven 2", .is_compiled_only = true },
	{ "gfx90c", 90012, GFX9, 0x32, GFX9_GENERIC, true, 256, "Renoir", .skips_traps = false },
	{ "gfx942", 90402, GFX9, 0x4c, 0, true, 512, "MI300A", .is_compiled_only = true },
	{ "gfx1013", 100103, GFX10_1, 0x42, GFX10_1_GENERIC, true, 256, "Cyan Skillfish", .skips_traps = false },
	{ "gfx1033", 100303, GFX10_3, 0x39, GFX10_3_GENERIC, false, 256, "Van Gogh", .skips_traps = false },
	{ "gfx1035", 100305, GFX10_3, 0x3d, GFX10_3_GENERIC, false, 256, "Rembrandt", .skips_traps = false },
	{ "gfx1036", 100306, GFX10_3, 0x45, GFX10_3_GENERIC, false, 256, "Raphael", .skips_traps = false },
	{ "gfx1103", 110003, GFX11, 0x44, GFX11_GENERIC, false, 256, "Phoenix", .skips_traps = true },
	{ "gfx1150", 110500, GFX11, 0x43, GFX11_GENERIC, false, 256, "Strix Point", .skips_traps = false },
	{ "gfx1151", 110501, GFX11, 0x4a, GFX11_GENERIC, false, 384, "Strix Halo", .skips_traps = false },
	{ "gfx1152", 110502, GFX11, 0x55, GFX11_GENERIC, false, 256, "Krackan Point", .skips_traps = false },
	{ "gfx1153", 110503, GFX11, 0x58, GFX11_GENERIC, false, 256, "Krackan Point 2", .skips_traps = false },
	{ 0 },
};

/* The graphics cards whose code some APU runs. The first of each family is the one that distributions build for. */
static const struct apu cards[] = {
	{ "gfx900", 90000, GFX9, 0x2c, .elf_generic_machine = GFX9_GENERIC },
	{ "gfx1010", 100100, GFX10_1, 0x33, .elf_generic_machine = GFX10_1_GENERIC },
	{ "gfx1030", 100300, GFX10_3, 0x36, .elf_generic_machine = GFX10_3_GENERIC },
	{ "gfx1031", 100301, GFX10_3, 0x37, .elf_generic_machine = GFX10_3_GENERIC },
	{ "gfx1032", 100302, GFX10_3, 0x38, .elf_generic_machine = GFX10_3_GENERIC },
	{ "gfx1034", 100304, GFX10_3, 0x3e, .elf_generic_machine = GFX10_3_GENERIC },
	{ "gfx1100", 110000, GFX11, 0x41, .elf_generic_machine = GFX11_GENERIC },
	{ "gfx1101", 110001, GFX11, 0x46, .elf_generic_machine = GFX11_GENERIC },
	{ "gfx1102", 110002, GFX11, 0x47, .elf_generic_machine = GFX11_GENERIC },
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

/* Within a family, a later minor version has more instructions: gfx11.5 adds scalar floats. */
static bool runs_code_of(const struct apu *apu, const struct apu *other)
{
	return other == apu || (apu->elf_generic_machine && other->elf_generic_machine == apu->elf_generic_machine &&
	                        other->target_version / 100 <= apu->target_version / 100);
}

const struct apu *apu_stand_in(const struct apu *apu, uint32_t target_version)
{
	const struct apu *const tables[] = { apus, cards };
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct apu *other = tables[i]; other->name; other++)
			if (other->target_version == target_version && runs_code_of(apu, other))
				return other;
	return NULL;
}

const struct apu *apu_usual_stand_in(const struct apu *apu)
{
	for (const struct apu *card = cards; card->name; card++)
		if (runs_code_of(apu, card))
			return card;
	return apu;
}

bool apu_is_target(const struct apu *apu)
{
	return TANDEM_LLVM_VERSION >= 20 || strcmp(apu->name, "gfx1153") != 0;
}

unsigned apu_isa_version(const struct apu *apu)
{
	return apu->target_version / 10000 * 1000 + apu->target_version % 10000;
}
