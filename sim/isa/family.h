#pragma once

/* The generations of shader cores that are modelled. */
enum family {
	GFX8 = 8,
	GFX9,
	GFX10,
	GFX11,
};
