/* What a code object defines, and where it wants addresses filled in. */
#include "runtime/loader/reading.h"

#include <string.h>

#include "kernels/abi/host_kernel.h"

#define DESCRIPTOR_PROPERTIES_OFFSET 56
#define PROPERTY_DYNAMIC_STACK (1u << 11)
#define GPU_DESCRIPTOR_ALIGNMENT 64
#define GPU_ENTRY_ALIGNMENT 256
#define MIN_KERNARG_ALIGNMENT 16

enum {
	R_AMDGPU_ABS32_LO = 1,
	R_AMDGPU_ABS32_HI = 2,
	R_AMDGPU_ABS64 = 3,
	R_AMDGPU_ABS32 = 6,
	R_AMDGPU_RELATIVE64 = 13,
};
#define RELOCATION_NONE 0

static const struct relocation_type {
	bool for_host;
	uint32_t type;
	int store;
	bool uses_symbol;
} relocation_types[] = {
	{ false, R_AMDGPU_ABS32_LO, STORE_LOW_HALF, true }, { false, R_AMDGPU_ABS32_HI, STORE_HIGH_HALF, true },
	{ false, R_AMDGPU_ABS64, STORE_ALL, true },         { false, R_AMDGPU_ABS32, STORE_LOW_HALF, true },
	{ false, R_AMDGPU_RELATIVE64, STORE_ALL, false },   { true, R_X86_64_64, STORE_ALL, true },
	{ true, R_X86_64_GLOB_DAT, STORE_ALL, true },       { true, R_X86_64_JUMP_SLOT, STORE_ALL, true },
	{ true, R_X86_64_RELATIVE, STORE_ALL, false },
};

struct linkage_reader {
	struct code_object *object;
	Elf *elf;
	Elf_Data *symbols;
	size_t names_section;
};

static bool has_suffix(const char *name, const char *suffix)
{
	const char *last = strrchr(name, '.');
	return last && strcmp(last, suffix) == 0;
}

static hsa_status_t copy_name(struct linkage_reader *reader, const GElf_Sym *symbol, const char **copy)
{
	const char *name = elf_strptr(reader->elf, reader->names_section, symbol->st_name);
	if (!name)
		return damaged("a symbol has no name");
	size_t length = strlen(name);
	if (reader->object->for_host && has_suffix(name, HOST_VARIABLE_SUFFIX))
		length -= strlen(HOST_VARIABLE_SUFFIX);
	*copy = code_object_string(reader->object, name, length);
	return *copy ? HSA_STATUS_SUCCESS : out_of_memory();
}

/* The fields that both kinds of descriptor have lie at the same offsets. */
static hsa_status_t read_kernel(struct code_object *object, const struct segment *home, struct definition *definition)
{
	struct host_kernel_descriptor descriptor;
	uint64_t within = definition->offset - home->offset;
	uint64_t alignment = object->for_host ? _Alignof(struct host_kernel_descriptor) : GPU_DESCRIPTOR_ALIGNMENT;
	if (!range_fits(within, sizeof(descriptor), home->file_bytes) || definition->offset % alignment)
		return damaged("the descriptor %s is misplaced", definition->name);
	const uint8_t *bytes = object->file + home->file_offset + within;
	memcpy(&descriptor, bytes, sizeof(descriptor));
	uint16_t properties;
	memcpy(&properties, bytes + DESCRIPTOR_PROPERTIES_OFFSET, sizeof(properties));

	uint64_t entry = definition->offset + (uint64_t)descriptor.entry_offset;
	const struct segment *code = code_object_segment(object, entry, 1);
	if (!code || !code->executable || (!object->for_host && entry % GPU_ENTRY_ALIGNMENT))
		return damaged("the descriptor %s does not point to code", definition->name);

	const struct kernel_metadata *metadata = metadata_find(object, definition->name);
	definition->kind = HSA_SYMBOL_KIND_KERNEL;
	definition->kernel.group_bytes = descriptor.group_segment_bytes;
	definition->kernel.private_bytes = descriptor.private_segment_bytes;
	definition->kernel.kernarg_bytes = MAX(descriptor.kernarg_bytes, metadata ? metadata->kernarg_bytes : 0);
	definition->kernel.kernarg_alignment = MAX(MIN_KERNARG_ALIGNMENT, metadata ? metadata->kernarg_alignment : 0);
	definition->kernel.dynamic_stack = properties & PROPERTY_DYNAMIC_STACK;
	definition->kernel.info = metadata ? &metadata->info : NULL;
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_definition(struct linkage_reader *reader, const GElf_Sym *symbol)
{
	struct code_object *object = reader->object;
	struct definition *definition = &object->definitions[object->definition_count++];
	hsa_status_t status = copy_name(reader, symbol, &definition->name);
	if (status != HSA_STATUS_SUCCESS)
		return status;

	GElf_Shdr section;
	const struct segment *home = code_object_segment(object, symbol->st_value, symbol->st_size);
	/* A linker gives an empty section no segment. GCC's table of variables may be one, and is still looked up. */
	bool is_kernel = has_suffix(definition->name, KERNEL_SUFFIX);
	if ((!home && (symbol->st_size || is_kernel)) ||
	    !gelf_getshdr(elf_getscn(reader->elf, symbol->st_shndx), &section))
		return damaged("the symbol %s lies outside the image", definition->name);
	definition->kind = HSA_SYMBOL_KIND_VARIABLE;
	definition->offset = home ? symbol->st_value : 0;
	definition->bytes = symbol->st_size;
	definition->read_only = !home || !home->writable;
	definition->weak = GELF_ST_BIND(symbol->st_info) == STB_WEAK;
	uint64_t alignment_bits = symbol->st_value | section.sh_addralign | object->image_alignment;
	definition->alignment = 1u << __builtin_ctzll(alignment_bits);
	return is_kernel ? read_kernel(object, home, definition) : HSA_STATUS_SUCCESS;
}

static hsa_status_t read_definitions(struct linkage_reader *reader)
{
	size_t count = reader->symbols->d_size / sizeof(Elf64_Sym);
	reader->object->definitions = code_object_allocate(reader->object, count, sizeof(struct definition));
	hsa_status_t status = reader->object->definitions ? HSA_STATUS_SUCCESS : out_of_memory();

	for (size_t i = 0; i < count && status == HSA_STATUS_SUCCESS; i++) {
		GElf_Sym symbol;
		if (!gelf_getsym(reader->symbols, (int)i, &symbol))
			return damaged("%s", elf_errmsg(-1));
		bool in_image = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE;
		if (in_image && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
			status = add_definition(reader, &symbol);
	}
	return status;
}

static hsa_status_t read_origin(struct linkage_reader *reader, uint32_t symbol_index, struct relocation *relocation)
{
	GElf_Sym symbol;
	if (!gelf_getsym(reader->symbols, (int)symbol_index, &symbol))
		return damaged("a relocation names no symbol");
	if (symbol_index != STN_UNDEF && symbol.st_shndx == SHN_UNDEF) {
		relocation->origin = GELF_ST_BIND(symbol.st_info) == STB_WEAK ? FROM_WEAK_IMPORT : FROM_IMPORT;
		return copy_name(reader, &symbol, &relocation->import);
	}
	relocation->origin = symbol_index == STN_UNDEF || symbol.st_shndx == SHN_ABS ? FROM_ZERO : FROM_IMAGE;
	relocation->addend += symbol.st_value;
	return HSA_STATUS_SUCCESS;
}

static const struct relocation_type *find_relocation_type(bool for_host, uint32_t type)
{
	for (size_t i = 0; i < ARRAY_SIZE(relocation_types); i++)
		if (relocation_types[i].for_host == for_host && relocation_types[i].type == type)
			return &relocation_types[i];
	return NULL;
}

static hsa_status_t add_relocation(struct linkage_reader *reader, const GElf_Rela *entry)
{
	struct code_object *object = reader->object;
	const struct relocation_type *type = find_relocation_type(object->for_host, GELF_R_TYPE(entry->r_info));
	if (!type)
		return damaged("it has a relocation of type %lu", GELF_R_TYPE(entry->r_info));
	if (!code_object_segment(object, entry->r_offset,
	                         type->store == STORE_ALL ? sizeof(uint64_t) : sizeof(uint32_t)))
		return damaged("a relocation lies outside the image");

	struct relocation *relocation = &object->relocations[object->relocation_count++];
	*relocation = (struct relocation){
		.offset = entry->r_offset,
		.addend = (uint64_t)entry->r_addend,
		.store = type->store,
		.origin = FROM_IMAGE,
		.is_call = object->for_host && type->type == R_X86_64_JUMP_SLOT,
	};
	return type->uses_symbol ? read_origin(reader, GELF_R_SYM(entry->r_info), relocation) : HSA_STATUS_SUCCESS;
}

static hsa_status_t read_relocation_section(struct linkage_reader *reader, Elf_Data *data)
{
	if (!data)
		return damaged("%s", elf_errmsg(-1));
	hsa_status_t status = HSA_STATUS_SUCCESS;
	for (size_t i = 0; status == HSA_STATUS_SUCCESS && i < data->d_size / sizeof(Elf64_Rela); i++) {
		GElf_Rela entry;
		if (!gelf_getrela(data, (int)i, &entry))
			return damaged("%s", elf_errmsg(-1));
		if (GELF_R_TYPE(entry.r_info) != RELOCATION_NONE)
			status = add_relocation(reader, &entry);
	}
	return status;
}

static bool holds_dynamic_relocations(const GElf_Shdr *header)
{
	return header->sh_type == SHT_RELA && (header->sh_flags & SHF_ALLOC);
}

static hsa_status_t read_relocations(struct linkage_reader *reader, size_t count)
{
	reader->object->relocations = code_object_allocate(reader->object, count, sizeof(struct relocation));
	hsa_status_t status = reader->object->relocations ? HSA_STATUS_SUCCESS : out_of_memory();
	for (Elf_Scn *section = NULL; status == HSA_STATUS_SUCCESS && (section = elf_nextscn(reader->elf, section));) {
		GElf_Shdr header;
		if (gelf_getshdr(section, &header) && holds_dynamic_relocations(&header))
			status = read_relocation_section(reader, elf_getdata(section, NULL));
	}
	return status;
}

hsa_status_t linkage_read(struct code_object *object, Elf *elf)
{
	struct linkage_reader reader = { .object = object, .elf = elf };
	uint64_t relocation_bytes = 0;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header))
			return damaged("%s", elf_errmsg(-1));
		if (header.sh_type == SHT_REL || header.sh_type == SHT_RELR)
			return damaged("its relocations are packed; link it with -z rela");
		if (header.sh_type == SHT_INIT_ARRAY && object->for_host)
			return damaged("it has constructors");
		if (header.sh_type == SHT_DYNSYM) {
			reader.symbols = elf_getdata(section, NULL);
			reader.names_section = header.sh_link;
		}
		if (holds_dynamic_relocations(&header)) {
			if (!range_fits(relocation_bytes, header.sh_size, object->file_bytes))
				return damaged("its relocations lie outside the file");
			relocation_bytes += header.sh_size;
		}
	}
	if (!reader.symbols)
		return damaged("it has no dynamic symbols");
	hsa_status_t status = read_definitions(&reader);
	return status == HSA_STATUS_SUCCESS ? read_relocations(&reader, relocation_bytes / sizeof(Elf64_Rela)) : status;
}
