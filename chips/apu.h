/* The GPUs of AMD's APUs, for the compiler and the runtime. What KFD reports of a chip is read from KFD; this table
 * holds the rest. The virtual APU has a table of its own. */
#pragma once

#include "util/macros.h"

enum gfx_family {
	GFX7,
	GFX8,
	GFX9,
	GFX10_1,
	GFX10_3,
	GFX11,
};

struct apu {
	const char *name;        /* the compiler's name for the chip */
	uint32_t target_version; /* KFD's: major x 10000 + minor x 100 + stepping */
	enum gfx_family family;
	uint8_t elf_machine;         /* in the e_flags of its code objects */
	uint8_t elf_generic_machine; /* of code objects for its whole family; 0 if there are none */
	bool xnack_feature;          /* its code objects say whether they can replay a faulting access */
	uint32_t vgpr_kib_per_cu;
	const char *code_name;
	bool is_compiled_only; /* the runtime does not drive it */
	bool skips_traps;      /* s_trap does nothing, as KFD sets the chip up */
};

extern const struct apu apus[]; /* ends with a null name */

/* NULL for a chip that is not in the table. */
const struct apu *apu_by_name(const char *name);

/* NULL for a chip that the runtime does not drive. */
const struct apu *apu_by_version(uint32_t target_version);

/* The APU or graphics card of that version, if `apu` has all of its instructions; else NULL. Of a card, only the name,
 * the version, the family and the machines are known. */
const struct apu *apu_stand_in(const struct apu *apu, uint32_t target_version);

/* The one of those that libraries are most often built for. */
const struct apu *apu_usual_stand_in(const struct apu *apu);

/* Whether the LLVM of this build knows the chip. */
bool apu_is_target(const struct apu *apu);

/* As the device libraries count: major x 1000 + minor x 100 + stepping. */
unsigned apu_isa_version(const struct apu *apu);

/* Each generation's native width: 64 lanes up to gfx9, then 32. */
static inline bool apu_uses_wave64(const struct apu *apu)
{
	return apu->family <= GFX9;
}
