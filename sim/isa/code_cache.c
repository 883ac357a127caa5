#include "sim/isa/code_cache.h"

#include <stdio.h>
#include <stdlib.h>

#include "sim/isa/decode.h"
#include "sim/isa/malformed.h"
#include "sim/isa/wave.h"

#define FIRST_CAPACITY 1024
#define MAX_INSTRUCTION_DWORDS 5

bool code_cache_init(struct code_cache *cache, const char *chip, enum family family, unsigned lanes, char *why,
                     size_t why_capacity)
{
	*cache = (struct code_cache){ .family = family, .lanes = lanes };
	cache->disassembler = disassembler_create(chip, lanes == 32, why, why_capacity);
	return cache->disassembler != NULL;
}

void code_cache_finish(struct code_cache *cache)
{
	code_cache_clear(cache);
	disassembler_destroy(cache->disassembler);
}

void code_cache_clear(struct code_cache *cache)
{
	for (size_t i = 0; i < cache->capacity; i++)
		if (cache->slots[i])
			instruction_destroy(cache->slots[i]);
	free(cache->slots);
	cache->slots = NULL;
	cache->capacity = cache->count = 0;
}

static struct instruction **find_slot(struct instruction **slots, size_t capacity, uint64_t pc)
{
	const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
	size_t i = ((pc * golden_ratio) >> 32) & (capacity - 1);
	while (slots[i] && slots[i]->pc != pc)
		i = (i + 1) & (capacity - 1);
	return &slots[i];
}

static bool make_room(struct code_cache *cache)
{
	if (cache->count < cache->capacity / 2)
		return true;
	size_t capacity = cache->capacity ? cache->capacity * 2 : FIRST_CAPACITY;
	struct instruction **slots = calloc(capacity, sizeof(*slots));
	if (!slots)
		return false;
	for (size_t i = 0; i < cache->capacity; i++)
		if (cache->slots[i])
			*find_slot(slots, capacity, cache->slots[i]->pc) = cache->slots[i];
	free(cache->slots);
	cache->slots = slots;
	cache->capacity = capacity;
	return true;
}

struct fetched {
	uint32_t code[MAX_INSTRUCTION_DWORDS];
	size_t size; /* 0 if the code is no instruction */
};

static bool fetch(struct code_cache *cache, const struct isa_group *group, uint64_t pc, struct fetched *out, char *text)
{
	*out = (struct fetched){ 0 };
	size_t bytes = group->bus->fetch(group->owner, pc, out->code, sizeof(out->code));
	if (bytes && !is_malformed(cache->family, out->code))
		out->size = disassemble(cache->disassembler, out->code, bytes, text, MAX_TEXT_BYTES);
	return bytes != 0;
}

static struct instruction *stop_without_memory(struct wave *wave)
{
	wave_stop(wave, ISA_WAVE_UNSUPPORTED, "the host has no memory left for decoded instructions");
	return NULL;
}

struct instruction *code_cache_get(struct code_cache *cache, struct wave *wave)
{
	if (!make_room(cache))
		return stop_without_memory(wave);
	struct instruction **slot = find_slot(cache->slots, cache->capacity, wave->pc);
	if (*slot)
		return *slot;

	struct fetched fetched;
	char text[MAX_TEXT_BYTES];
	if (!fetch(cache, wave->group, wave->pc, &fetched, text)) {
		wave_stop(wave, ISA_WAVE_PAGE_FAULT, "the instruction cannot be fetched");
		return NULL;
	}
	*slot = instruction_decode(cache->family, cache->lanes, fetched.size ? text : NULL, fetched.code[0]);
	if (!*slot)
		return stop_without_memory(wave);
	(*slot)->pc = wave->pc;
	(*slot)->end_pc = wave->pc + MAX(fetched.size, sizeof(uint32_t));
	cache->count++;
	return *slot;
}

void code_cache_describe(struct code_cache *cache, const struct isa_group *group, uint64_t pc, char *text)
{
	struct fetched fetched;
	if (!fetch(cache, group, pc, &fetched, text))
		snprintf(text, MAX_TEXT_BYTES, "(not mapped)");
	else if (!fetched.size)
		snprintf(text, MAX_TEXT_BYTES, ".long 0x%08x", fetched.code[0]);
}
