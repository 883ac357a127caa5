#include "check/model/site.h"

#include <string.h>

#include "check/model/lock.h"
#include "util/table.h"

#define MAX_SITES (1u << SITE_BITS)
#define OUR_HEADERS "tandem/channel/"

struct entry {
	struct table_link link;
	uint32_t number;
};

struct site *sites;
static uint32_t site_count = 1;
static struct table by_hash;

void sites_init(void)
{
	sites = zeroed_pages(MAX_SITES * sizeof(*sites));
}

static uint32_t find(uint64_t hash)
{
	struct table_link *link = table_find(&by_hash, hash);
	return link ? container_of(link, struct entry, link)->number : 0;
}

static uint32_t add(uint64_t hash, uint32_t count)
{
	struct entry *entry = must_exist(count <= MAX_SITES - site_count ? NEW(struct entry) : NULL);
	entry->number = site_count;
	site_count += count;
	table_insert(&by_hash, &entry->link, hash);
	return entry->number;
}

uint32_t sites_of_program(const struct check_program *program)
{
	uint32_t first = find(program->hash);
	if (first)
		return first;
	first = add(program->hash, program->site_count);
	const char *text =
	        memcpy(zeroed(program->text_bytes, 1), &program->sites[program->site_count], program->text_bytes);
	for (uint32_t i = 0; i < program->site_count; i++) {
		const struct check_site *code = &program->sites[i];
		const char *place = text + code->place;
		sites[first + i] = (struct site){
			.code = *code,
			.is_ours = memmem(place, strcspn(place, PLACE_END_OF_FIELD), OUR_HEADERS, strlen(OUR_HEADERS)),
			.place = place,
			.origin_name = text + code->origin_name,
		};
	}
	return first;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0xff51afd7ed558ccd);
	return hash ^ hash >> 32;
}

uint32_t site_of_host(const struct site *wanted)
{
	uint64_t hash = mix(mix(wanted->original + 1, (uintptr_t)wanted->call),
	                    wanted->deed << 16 | wanted->code.flags << 8 | wanted->code.operation);
	for (unsigned i = 0; i < wanted->frame_count; i++)
		hash = mix(hash, wanted->frames[i]);
	uint32_t number = find(hash);
	/* Deep recursion makes stacks without end. Half of the numbers stay for kernels. */
	if (number || site_count > MAX_SITES / 2)
		return number;
	number = add(hash, 1);
	sites[number] = *wanted;
	sites[number].frames = memcpy(zeroed(wanted->frame_count, sizeof(uintptr_t)), wanted->frames,
	                              wanted->frame_count * sizeof(uintptr_t));
	return number;
}

uint32_t site_variant(uint32_t site, enum deed deed, enum operation operation, uint8_t flags)
{
	struct site wanted = sites[site];
	wanted.original = site;
	wanted.deed = deed;
	wanted.code.operation = operation;
	wanted.code.flags = flags;
	return site_of_host(&wanted);
}
