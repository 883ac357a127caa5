/* The GPUs of AMD's APUs. */
#pragma once

#include <stdbool.h>

struct chip {
	const char *name;
	unsigned isa_version; /* as the device libraries count: major * 1000 + minor * 100 + stepping */
};

extern const struct chip chips[]; /* ends with a null name */

const struct chip *chip_find(const char *name);

unsigned chip_generation(const struct chip *chip); /* 9 for gfx90c */

/* Each generation's native width: 64 lanes up to gfx9, then 32. */
bool chip_uses_wave64(const struct chip *chip);
