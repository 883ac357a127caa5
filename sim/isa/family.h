#pragma once

/* The generations of shader cores that are modelled. */
enum family {
	GFX7 = 7,
	GFX8,
	GFX9,
	GFX10,
	GFX11,
};
