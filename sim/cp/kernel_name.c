#include "sim/cp/kernel_name.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define IMAGE_ALIGNMENT 256
#define LARGEST_DISTANCE_BYTES (64 << 20)
#define DESCRIPTOR_SUFFIX ".kd"

/* A loaded image has no section headers, so libelf cannot read it. Its first segment holds all that is needed. */
struct image {
	struct page_table *table;
	uint64_t base;
	Elf64_Ehdr header;
	uint64_t symbols, strings; /* offsets */
};

static bool image_read(const struct image *image, uint64_t offset, void *out, size_t bytes)
{
	return page_table_read(image->table, image->base + offset, out, bytes);
}

static bool find_header(struct image *image, uint64_t descriptor)
{
	image->base = descriptor - descriptor % IMAGE_ALIGNMENT;
	for (; descriptor - image->base < LARGEST_DISTANCE_BYTES; image->base -= IMAGE_ALIGNMENT) {
		if (!image_read(image, 0, &image->header, sizeof(image->header)))
			return false;
		if (memcmp(image->header.e_ident, ELFMAG, SELFMAG) == 0 && image->header.e_machine == EM_AMDGPU)
			return true;
	}
	return false;
}

static void read_dynamic_segment(struct image *image, const Elf64_Phdr *segment)
{
	Elf64_Dyn entry;
	for (uint64_t at = 0; at < segment->p_memsz && image_read(image, segment->p_vaddr + at, &entry, sizeof(entry));
	     at += sizeof(entry)) {
		if (entry.d_tag == DT_SYMTAB)
			image->symbols = entry.d_un.d_ptr;
		else if (entry.d_tag == DT_STRTAB)
			image->strings = entry.d_un.d_ptr;
	}
}

static bool find_tables(struct image *image)
{
	Elf64_Phdr segment;
	for (size_t i = 0; i < image->header.e_phnum; i++)
		if (image_read(image, image->header.e_phoff + i * sizeof(segment), &segment, sizeof(segment)) &&
		    segment.p_type == PT_DYNAMIC)
			read_dynamic_segment(image, &segment);
	return image->symbols && image->strings;
}

static void read_name(const struct image *image, const Elf64_Sym *symbol, char *name, size_t capacity)
{
	size_t length = 0;
	while (length + 1 < capacity &&
	       image_read(image, image->strings + symbol->st_name + length, name + length, 1) && name[length])
		length++;
	name[length] = '\0';
	char *suffix = strrchr(name, '.');
	if (suffix && strcmp(suffix, DESCRIPTOR_SUFFIX) == 0)
		*suffix = '\0';
}

static bool find_symbol(const struct image *image, uint64_t descriptor, char *name, size_t capacity)
{
	/* The linker puts the strings after the symbols. */
	Elf64_Sym symbol;
	for (uint64_t at = image->symbols; at < image->strings && image_read(image, at, &symbol, sizeof(symbol));
	     at += sizeof(symbol)) {
		if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && image->base + symbol.st_value == descriptor) {
			read_name(image, &symbol, name, capacity);
			return true;
		}
	}
	return false;
}

void kernel_name_find(struct memory *memory, uint64_t descriptor, char *name, size_t capacity)
{
	struct image image = { .table = &memory->table };
	if (!find_header(&image, descriptor) || !find_tables(&image) ||
	    !find_symbol(&image, descriptor, name, capacity))
		snprintf(name, capacity, "at %#" PRIx64, descriptor);
}
