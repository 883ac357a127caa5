/* For the scenarios about commands and events. It is OpenCL C 1.2. */
#include "kernels/stress/scramble.h"

/* The result shows whether it ran, and ran after the kernels that wrote its inputs. */
kernel void combine(global uint *out, global const uint *left, global const uint *right, uint salt, uint steps)
{
	*out = scramble_often(*left + 3 * *right + salt, steps);
}

/* Exact only if no two run at once. The first word is the length. */
kernel void append(global uint *log, uint entry)
{
	log[++log[0]] = entry;
}

#ifndef SALT
#define SALT 0
#endif

kernel void stamp(global uint *words, uint seed)
{
	words[get_global_id(0)] = scramble(seed + get_global_id(0)) + SALT;
}
