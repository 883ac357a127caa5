/* The headers of this folder compile as C and as OpenCL C, so that host and kernel share one definition. */
#pragma once

/* Makes a value that cannot be right by accident. It is one to one. */
static inline unsigned scramble(unsigned value)
{
	value = (value ^ value >> 15) * 0x2c1b3c6du + 1;
	return value ^ value >> 13;
}

/* Takes time, in proportion to `steps`. */
static inline unsigned scramble_often(unsigned value, unsigned steps)
{
	while (steps--)
		value = scramble(value);
	return value;
}
