#include "compiler/amdgcn/chips.h"

#include <string.h>

#include "util/config.h"

#define ISA_VERSIONS_PER_GENERATION 1000
#define FIRST_WAVE32_GENERATION 10

const struct chip chips[] = {
	{ "gfx700", 7000 },   /* Kaveri */
	{ "gfx703", 7003 },   /* Kabini, Mullins */
	{ "gfx801", 8001 },   /* Carrizo, Bristol Ridge */
	{ "gfx810", 8100 },   /* Stoney Ridge */
	{ "gfx902", 9002 },   /* Raven, Picasso */
	{ "gfx909", 9009 },   /* Raven 2 */
	{ "gfx90c", 9012 },   /* Renoir, Lucienne, Cezanne, Barcelo */
	{ "gfx942", 9402 },   /* MI300A */
	{ "gfx1013", 10103 }, /* Cyan Skillfish */
	{ "gfx1033", 10303 }, /* Van Gogh */
	{ "gfx1035", 10305 }, /* Rembrandt */
	{ "gfx1036", 10306 }, /* Raphael, Mendocino */
	{ "gfx1103", 11003 }, /* Phoenix, Hawk Point */
	{ "gfx1150", 11500 }, /* Strix Point */
	{ "gfx1151", 11501 }, /* Strix Halo */
	{ "gfx1152", 11502 }, /* Krackan Point */
#if TANDEM_LLVM_VERSION >= 20
	{ "gfx1153", 11503 }, /* Krackan Point 2 */
#endif
	{ NULL, 0 },
};

const struct chip *chip_find(const char *name)
{
	for (const struct chip *chip = chips; chip->name; chip++)
		if (!strcmp(chip->name, name))
			return chip;
	return NULL;
}

unsigned chip_generation(const struct chip *chip)
{
	return chip->isa_version / ISA_VERSIONS_PER_GENERATION;
}

bool chip_uses_wave64(const struct chip *chip)
{
	return chip_generation(chip) < FIRST_WAVE32_GENERATION;
}
