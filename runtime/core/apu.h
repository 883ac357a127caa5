/* The APUs that Tandem drives. What KFD reports of a chip is read from KFD; this table holds the rest. */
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
};

/* NULL for a chip that is not in the table. */
const struct apu *apu_by_name(const char *name);
const struct apu *apu_by_version(uint32_t target_version);
