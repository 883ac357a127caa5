/* What the functions of halves share. libclc has none, and the device libraries' need instructions that gfx7 lacks.
 *
 * Most go through float, which holds each half as a normal number, and has more than twice its digits. */
#pragma once

/* Clang declares a built-in function by itself only while no function has its name. */
#include <opencl-c.h>

#include "kernels/builtins/generic.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define FLOAT WIDE(float)
#define WIDEN(value) CAST(FLOAT, value)
#define NARROW(value) CAST(TN, value)

#define BITS(value) AS(WIDE(ushort), value)
#define FROM_BITS(bits) AS(TN, (WIDE(ushort))(bits))
