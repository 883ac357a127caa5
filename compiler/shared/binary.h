/* The formats of the compiler's outputs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/blob.h"
#include "util/seal.h"

/* Outputs describe themselves and carry a format version, so they serve as OpenCL program binaries unchanged. */
enum binary_kind {
	BINARY_INVALID,
	BINARY_OBJECT,
	BINARY_LIBRARY,
	BINARY_CODE_OBJECT, /* an ELF file for the loader, which checks its version, checksum and target */
};

enum binary_kind binary_kind_for_target(struct blob binary, const char *target);

/* Why it cannot be linked for `target`, in words that follow its name, such as "is damaged". NULL if it can. */
const char *object_problem(struct blob binary, const char *target);

/* Whether it starts like an output, of any version and for any target, and so is not source. */
bool is_binary(struct blob file);

#define OBJECT_MAGIC "TandemIR"

/* What an object's options ask of code generation. */
enum object_flag {
	OBJECT_NOT_OPTIMIZED = 1 << 0,
	OBJECT_DEBUG_INFO = 1 << 1,
	OBJECT_DENORMALS_ARE_ZERO = 1 << 2,
	OBJECT_FINITE_MATH_ONLY = 1 << 3,
	OBJECT_UNSAFE_MATH = 1 << 4,
	OBJECT_CORRECTLY_ROUNDED = 1 << 5,
	OBJECT_EXPLAINED = 1 << 6,
	OBJECT_NO_SUB_GROUP_PROGRESS = 1 << 7,
};

/* An object or a library is this header, then LLVM bitcode. */
struct object_header {
	char magic[8];
	uint32_t format_version;
	uint32_t llvm_version; /* the major one; it and all later ones read the bitcode */
	uint32_t kind;         /* enum binary_kind */
	uint32_t flags;        /* enum object_flag */
	char target[16];
	uint64_t checksum; /* of all the other bytes; in version 1, of the bitcode alone */
};

/* The caller frees the data, which is NULL when memory has run out. */
struct blob object_pack(enum binary_kind kind, const char *target, uint32_t flags, struct blob bitcode);

/* The parts of one that has no object_problem(). */
struct object_header object_header_of(struct blob object);
struct blob object_bitcode(struct blob object);

bool blob_starts_with(struct blob blob, const char *prefix);
