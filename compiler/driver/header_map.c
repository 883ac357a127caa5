/* The map has only names that one folder alone has, in any mix of cases, since clang ignores case in it. For all other
 * names the search goes on as usual, and so #include_next does too. */
#include "compiler/driver/header_map.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/scratch.h"

#define MAX_DEPTH 3
#define MAX_ENTRIES 50000 /* beyond these, no further subfolder is listed */

/* The format is that of clang/Lex/HeaderMapTypes.h. */
#define MAP_MAGIC 0x686d6170
#define MAP_VERSION 1
#define HASH_FACTOR 13

struct map_header {
	uint32_t magic;
	uint16_t version, reserved;
	uint32_t strings_offset, entry_count, bucket_count, longest_value;
};

/* Offsets among the strings. The path is the prefix and the suffix. */
struct bucket {
	uint32_t key, prefix, suffix;
};

struct entry {
	const char *folder, *name;
	uint32_t hash;
	unsigned char type;
};

struct listing {
	struct array unique;
	size_t entry_count;
};

/* 0 for a name that the map cannot have. */
static uint32_t hash_of(const char *name)
{
	uint32_t hash = 0;
	for (; *name; name++) {
		if (!isascii(*name))
			return 0;
		hash += tolower(*name) * HASH_FACTOR;
	}
	return hash;
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = *(struct entry *const *)left, *b = *(struct entry *const *)right;
	return a->hash != b->hash ? (a->hash > b->hash) - (a->hash < b->hash) : strcasecmp(a->name, b->name);
}

static void sort(struct array *entries)
{
	if (entries->count)
		qsort((void *)entries->items, entries->count, sizeof(*entries->items), compare_entries);
}

/* False if it may have files that cannot be listed. */
static bool list(const struct entry *parent, struct array *entries)
{
	DIR *folder = opendir(text_format("%s/%s", parent->folder, parent->name));
	if (!folder)
		return errno == ENOENT || errno == ENOTDIR;
	for (struct dirent *found; (found = readdir(folder));) {
		if (found->d_name[0] == '.')
			continue;
		struct entry *entry = scratch_new(struct entry, 1);
		const char *name = text_format("%s%s%s", parent->name, *parent->name ? "/" : "", found->d_name);
		*entry = (struct entry){ parent->folder, name, hash_of(name), found->d_type };
		array_push(entries, entry);
	}
	closedir(folder);
	return true;
}

/* Clang's own headers come after the folders. */
static bool may_be_clangs(const char *name)
{
	static const char *const starts[] = {
		"std", "__", "float.h", "limits.h", "inttypes.h", "iso646.h", "opencl-c"
	};
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (!strncasecmp(name, starts[i], strlen(starts[i])))
			return true;
	return false;
}

/* `parents` are all that have one name. */
static void list_together(struct listing *listing, struct entry *const *parents, size_t count, unsigned depth)
{
	struct array entries = { 0 };
	for (size_t i = 0; i < count; i++)
		if (parents[i]->type != DT_REG && !list(parents[i], &entries))
			return;
	listing->entry_count += entries.count;
	sort(&entries);
	struct entry **first = (struct entry **)entries.items;
	for (size_t left = entries.count, alike; left; first += alike, left -= alike) {
		for (alike = 1; alike < left && !compare_entries((void *)first, (void *)(first + alike));)
			alike++;
		if (alike == 1 && (*first)->hash && (*first)->type != DT_DIR && !may_be_clangs((*first)->name))
			array_push(&listing->unique, *first);
		if (depth < MAX_DEPTH && listing->entry_count < MAX_ENTRIES)
			list_together(listing, first, alike, depth + 1);
	}
}

static uint32_t add_string(char *strings, uint32_t *size, const char *text, const char *more)
{
	uint32_t offset = *size;
	*size = stpcpy(stpcpy(strings + offset, text), more) + 1 - strings;
	return offset;
}

/* The hash is poor. With a bucket beyond every hash for each entry, they can be placed in order, and none wraps. */
static struct blob write_map(struct array *entries)
{
	sort(entries);
	size_t string_bytes = 1, bucket_count = 1;
	array_for_each (struct entry *, entry, entries) {
		string_bytes += strlen(entry->folder) + strlen(entry->name) + sizeof("/") + 1;
		while (bucket_count <= entry->hash + entries->count)
			bucket_count *= 2;
	}
	size_t strings_offset = sizeof(struct map_header) + bucket_count * sizeof(struct bucket);
	struct map_header *header = scratch_alloc(strings_offset + string_bytes, 1);
	*header = (struct map_header){
		MAP_MAGIC, MAP_VERSION, 0, strings_offset, entries->count, bucket_count, PATH_MAX
	};
	struct bucket *buckets = (struct bucket *)(header + 1);
	char *strings = (char *)header + strings_offset;
	uint32_t size = 1, place = 0; /* a key of 0 marks an empty bucket */
	array_for_each (struct entry *, entry, entries) {
		place = MAX(place + 1, entry->hash);
		uint32_t name = add_string(strings, &size, entry->name, "");
		buckets[place] = (struct bucket){ name, add_string(strings, &size, entry->folder, "/"), name };
	}
	return (struct blob){ header, strings_offset + size };
}

struct blob make_header_map(const struct text_list *folders)
{
	struct entry **roots = scratch_new(struct entry *, folders->count);
	for (size_t i = 0; i < folders->count; i++) {
		roots[i] = scratch_new(struct entry, 1);
		*roots[i] = (struct entry){ .folder = folders->items[i], .name = "", .type = DT_DIR };
	}
	struct listing listing = { 0 };
	list_together(&listing, roots, folders->count, 1);
	return write_map(&listing.unique);
}
