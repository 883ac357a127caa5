/* The steps of code_object_read(), and what they share. */
#pragma once

#include <gelf.h>

#include "runtime/loader/code_object.h"

#define damaged(...) fail(HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "the code object cannot be used: " __VA_ARGS__)
#define out_of_memory() fail_no_memory("reading a code object")

static inline bool range_fits(uint64_t offset, uint64_t bytes, uint64_t limit)
{
	return offset <= limit && bytes <= limit - offset;
}

/* Zeroed memory and strings that last as long as the object. NULL if memory is short. */
void *code_object_allocate(struct code_object *object, size_t count, size_t item_bytes);
char *code_object_string(struct code_object *object, const char *text, size_t length);

/* The segment that holds the whole range, or NULL. */
const struct segment *code_object_segment(const struct code_object *object, uint64_t offset, uint64_t bytes);

/* Adds the kernels of one metadata note. */
hsa_status_t metadata_read(struct code_object *object, const void *note, size_t note_bytes);
const struct kernel_metadata *metadata_find(const struct code_object *object, const char *symbol);

/* Reads the definitions and relocations, once the segments and the metadata are known. */
hsa_status_t linkage_read(struct code_object *object, Elf *elf);
