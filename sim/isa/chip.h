#pragma once

#include <stdint.h>

enum family {
	GFX8 = 8,
	GFX9,
	GFX10,
	GFX11,
};

struct chip {
	const char *name;
	enum family family;
};

/* NULL for a chip whose shader cores are not modelled. */
const struct chip *chip_find(const char *name);
