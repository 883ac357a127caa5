#include "runtime/loader/lines.h"

#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/loader/executable.h"

/* Later versions also promise the conventions of ROCr's trap handler. */
#define AMDGPU_DEBUG_VERSION 1

/* A tool keeps a breakpoint here. */
__attribute__((noinline)) static void list_changes(void)
{
	__asm__ volatile("" ::: "memory");
}

/* The GPUs' code objects, each with its URI, under the name and in the form that ROCr lists them. */
struct r_debug _amdgpu_r_debug = { .r_version = AMDGPU_DEBUG_VERSION, .r_brk = (uintptr_t)list_changes };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link_map *newest;

static bool has_line_tables(const struct source *source)
{
	Elf *elf = elf_memory((char *)source->bytes, source->size);
	size_t names;
	bool found = false;
	GElf_Shdr header;
	Elf_Scn *section = NULL;
	while (!found && !elf_getshdrstrndx(elf, &names) &&
	       gelf_getshdr(section = elf_nextscn(elf, section), &header)) {
		const char *name = elf_strptr(elf, names, header.sh_name);
		found = name && !strcmp(name, ".debug_line");
	}
	elf_end(elf);
	return found;
}

static void keep_file(struct lines *lines, const struct source *source)
{
	void *copy = malloc(source->size);
	if (!copy)
		return;
	memcpy(copy, source->bytes, source->size);
	lines->file = (struct source){ .bytes = copy, .size = source->size, .file = NO_FILE };
	lines->uri = source_uri(&lines->file);
}

static void set_state(int state)
{
	_amdgpu_r_debug.r_state = state;
	list_changes();
}

static struct link_map **link_after(struct link_map *entry)
{
	return entry ? &entry->l_next : &_amdgpu_r_debug.r_map;
}

void lines_add(struct loaded_object *loaded)
{
	struct lines *lines = &loaded->lines;
	if (has_line_tables(&loaded->source))
		keep_file(lines, &loaded->source);
	if (loaded->object.for_host)
		return;
	pthread_mutex_lock(&lock);
	lines->entry = (struct link_map){
		.l_addr = (uintptr_t)loaded->image.base,
		.l_name = lines->uri ? lines->uri : loaded->uri,
		.l_prev = newest,
	};
	set_state(RT_ADD);
	*link_after(newest) = &lines->entry;
	newest = &lines->entry;
	set_state(RT_CONSISTENT);
	pthread_mutex_unlock(&lock);
}

void lines_remove(struct loaded_object *loaded)
{
	struct link_map *entry = &loaded->lines.entry;
	if (!loaded->object.for_host) {
		pthread_mutex_lock(&lock);
		set_state(RT_DELETE);
		*link_after(entry->l_prev) = entry->l_next;
		*(entry->l_next ? &entry->l_next->l_prev : &newest) = entry->l_prev;
		set_state(RT_CONSISTENT);
		pthread_mutex_unlock(&lock);
	}
	free(loaded->lines.uri);
	free((void *)loaded->lines.file.bytes);
}
