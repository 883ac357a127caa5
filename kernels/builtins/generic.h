/* For a file that is compiled once for each element type T and width N (see TYPES in kernels/CMakeLists.txt). For
 * scalars, N is empty and VECTORS is not defined. */
#pragma once

#include "kernels/builtins/builtins.h"

#define PASTE(a, b, c) a##b##c
#define JOIN(a, b, c) PASTE(a, b, c)

/* A type or a function with this width. */
#define WIDE(name) JOIN(name, N, )
#define TN WIDE(T)

/* The integers as large as T. A comparison of two vectors gives SIGNED. */
#define SIGNED WIDE(JOIN(SIGNED_, T, ))
#define UNSIGNED JOIN(u, SIGNED, )
#define SIGNED_char char
#define SIGNED_short short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long
#define SIGNED_uchar char
#define SIGNED_ushort short

/* REAL(MAX) is FLT_MAX or DBL_MAX. */
#define REAL(name) JOIN(JOIN(LIMITS_OF_, T, ), _, name)
#define LIMITS_OF_float FLT
#define LIMITS_OF_double DBL

#define AS(type, value) __builtin_astype((value), type)
#ifdef VECTORS
#define CAST(type, value) __builtin_convertvector(value, type)
#define ANY(comparison) any(comparison)
#else
#define CAST(type, value) ((type)(value))
#define ANY(comparison) (comparison)
#endif

/* X(space, argument) for each address space that a built-in function may write to. */
#ifdef TARGET_HOST /* where private and generic pointers have the same symbols */
#define FOR_EACH_SPACE(X, argument) X(generic, argument) X(global, argument) X(local, argument)
#else
#define FOR_EACH_SPACE(X, argument) X(generic, argument) X(global, argument) X(local, argument) X(private, argument)
#endif

/* The distribution's function that one of ours overrides. The compiler finds it by this prefix. */
#define ORIGINAL(name) __original_##name
