#include "sim/isa/chip.h"

#include <string.h>

#include "util/macros.h"

static const struct chip chips[] = {
	{ "gfx801", GFX8 },   { "gfx902", GFX9 },   { "gfx90c", GFX9 },   { "gfx1033", GFX10 }, { "gfx1035", GFX10 },
	{ "gfx1036", GFX10 }, { "gfx1103", GFX11 }, { "gfx1150", GFX11 }, { "gfx1151", GFX11 }, { "gfx1152", GFX11 },
};

const struct chip *chip_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(chips); i++)
		if (!strcmp(chips[i].name, name))
			return &chips[i];
	return NULL;
}
