/* The decoded instructions of one wave size, by address. */
#pragma once

#include "sim/isa/disassembler.h"
#include "sim/isa/family.h"
#include "sim/isa/instruction.h"

struct code_cache {
	enum family family;
	unsigned lanes;
	struct disassembler *disassembler;
	struct instruction **slots; /* open addressing, at most half full */
	size_t capacity, count;
};

/* On failure writes a sentence to `why`. */
bool code_cache_init(struct code_cache *cache, const char *chip, enum family family, unsigned lanes, char *why,
                     size_t why_capacity);
void code_cache_finish(struct code_cache *cache);
void code_cache_clear(struct code_cache *cache);

/* The instruction at the wave's PC. If there is none to be had, stops the wave and returns NULL. */
struct instruction *code_cache_get(struct code_cache *cache, struct wave *wave);

/* Fetches and disassembles afresh. `text` has room for MAX_TEXT_BYTES. */
void code_cache_describe(struct code_cache *cache, const struct isa_group *group, uint64_t pc, char *text);
