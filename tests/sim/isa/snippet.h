/* Kernels of a few instructions: see snippet.inc. */
#pragma once

#include "tests/sim/isa/machine.h"

/* Which targets a snippet is for. */
enum {
	ON_GFX7 = 1 << 7,
	ON_GFX8 = 1 << 8,
	ON_GFX9 = 1 << 9,
	ON_GFX10 = 1 << 10,
	ON_GFX11 = 1 << 11,
	UP_TO_GFX8 = ON_GFX7 | ON_GFX8,
	GFX8_AND_GFX9 = ON_GFX8 | ON_GFX9,
	UP_TO_GFX9 = UP_TO_GFX8 | ON_GFX9,
	UP_TO_GFX10 = UP_TO_GFX9 | ON_GFX10,
	FROM_GFX10 = ON_GFX10 | ON_GFX11,
	FROM_GFX9 = ON_GFX9 | FROM_GFX10,
	FROM_GFX8 = ON_GFX8 | FROM_GFX9,
	ON_ALL = ON_GFX7 | FROM_GFX8,
	ONLY_WAVE64 = 1 << 0,
	ONLY_WAVE32 = 1 << 1,
	ONLY_GFX115 = 1 << 2,
	HAS_DOT_PRODUCTS = 1 << 3,
};

bool target_is_in(const struct target *target, unsigned set);

/* Loads snippet n as kernel n. Instructions are separated by semicolons. A NULL snippet is left out. */
void load_snippets(struct machine *machine, const char *const *snippets, size_t count);
void prepare_snippet(struct machine *machine, size_t index);

/* Runs the prepared snippet as one wave. */
enum isa_wave_state run_snippet(struct machine *machine, uint32_t results[ISA_MAX_LANES]);
