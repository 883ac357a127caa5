/* The header, segments and notes of a code object. */
#include "runtime/loader/reading.h"

#include <string.h>
#include <xxhash.h>

#include "kernels/abi/host_kernel.h"
#include "util/seal.h"

#define ELFOSABI_AMDGPU_HSA 64
#define ABI_VERSION_TO_CODE_OBJECT_VERSION 2
#define OLDEST_VERSION 4
#define NEWEST_VERSION 6
#define METADATA_NOTE_OWNER "AMDGPU"
#define METADATA_NOTE_TYPE 32
#define MAX_IMAGE_BYTES (UINT64_C(1) << 40)
#define MAX_IMAGE_ALIGNMENT (UINT64_C(1) << 24)
#define ARENA_CHUNK_BYTES 1024

uint64_t name_hash(const char *name)
{
	return XXH3_64bits(name, strlen(name));
}

void *code_object_allocate(struct code_object *object, size_t count, size_t item_bytes)
{
	/* Whole words, since the zone itself aligns to 4 bytes only. */
	size_t bytes = align_up(count * item_bytes, sizeof(uint64_t));
	void *memory = msgpack_zone_malloc_no_align(object->arena, bytes);
	return memory ? memset(memory, 0, bytes) : NULL;
}

char *code_object_string(struct code_object *object, const char *text, size_t length)
{
	char *copy = code_object_allocate(object, length + 1, 1);
	return copy ? memcpy(copy, text, length) : NULL;
}

const struct segment *code_object_segment(const struct code_object *object, uint64_t offset, uint64_t bytes)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const struct segment *segment = &object->segments[i];
		if (offset >= segment->offset && range_fits(offset - segment->offset, bytes, segment->bytes))
			return segment;
	}
	return NULL;
}

static hsa_status_t check_seal(struct code_object *object, Elf *elf)
{
	(void)elf;
	const char *problem = seal_problem((struct blob){ (void *)object->file, object->file_bytes });
	return problem ? damaged("it %s", problem) : HSA_STATUS_SUCCESS;
}

static hsa_status_t read_header(struct code_object *object, Elf *elf)
{
	GElf_Ehdr header;
	if (!gelf_getehdr(elf, &header))
		return damaged("it is not an ELF file");
	if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
		return damaged("it is not a 64-bit little-endian ELF file");
	if (header.e_type != ET_DYN)
		return damaged("it is not a shared object; link it with ld.lld -shared");
	if (!range_fits(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), object->file_bytes))
		return damaged("it is cut short");

	object->for_host = header.e_machine == EM_X86_64;
	if (object->for_host)
		return HSA_STATUS_SUCCESS;
	if (header.e_machine != EM_AMDGPU || header.e_ident[EI_OSABI] != ELFOSABI_AMDGPU_HSA)
		return damaged("it is neither for amdgcn-amd-amdhsa nor for the host");
	object->elf_flags = header.e_flags;
	object->version = header.e_ident[EI_ABIVERSION] + ABI_VERSION_TO_CODE_OBJECT_VERSION;
	if (object->version < OLDEST_VERSION || object->version > NEWEST_VERSION)
		return damaged("it is of version %u; build it with -mcode-object-version=%d to %d", object->version,
		               OLDEST_VERSION, NEWEST_VERSION);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t add_segment(struct code_object *object, const GElf_Phdr *header)
{
	if (header->p_filesz > header->p_memsz || !range_fits(header->p_offset, header->p_filesz, object->file_bytes))
		return damaged("a segment lies outside the file");
	if (header->p_vaddr < object->image_bytes || !range_fits(header->p_vaddr, header->p_memsz, MAX_IMAGE_BYTES))
		return damaged("a segment is too large, or overlaps another");
	if (header->p_align > MAX_IMAGE_ALIGNMENT || (header->p_align && !is_power_of_two(header->p_align)))
		return damaged("a segment asks for an alignment of %#lx", header->p_align);

	object->segments[object->segment_count++] = (struct segment){
		.offset = header->p_vaddr,
		.bytes = header->p_memsz,
		.file_offset = header->p_offset,
		.file_bytes = header->p_filesz,
		.writable = header->p_flags & PF_W,
		.executable = header->p_flags & PF_X,
	};
	object->image_bytes = header->p_vaddr + header->p_memsz;
	object->image_alignment = MAX(object->image_alignment, header->p_align);
	return HSA_STATUS_SUCCESS;
}

/* The host maps an image in two parts, of which the first can be executed and the second written. */
static hsa_status_t divide_image(struct code_object *object)
{
	object->image_bytes = align_up(object->image_bytes, IMAGE_PAGE_BYTES);
	object->read_only_bytes = object->image_bytes;
	const struct segment *end = object->segments + object->segment_count;
	for (const struct segment *segment = object->segments; segment < end; segment++)
		if (segment->writable)
			object->read_only_bytes =
			        MIN(object->read_only_bytes, segment->offset - segment->offset % IMAGE_PAGE_BYTES);
	for (const struct segment *segment = object->segments; segment < end; segment++)
		if (object->for_host && segment->executable &&
		    segment->offset + segment->bytes > object->read_only_bytes)
			return damaged("its code does not end before its writable data begins");
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t read_segments(struct code_object *object, Elf *elf)
{
	size_t count;
	if (elf_getphdrnum(elf, &count) != 0)
		return damaged("%s", elf_errmsg(-1));
	object->segments = code_object_allocate(object, count, sizeof(*object->segments));
	if (!object->segments)
		return out_of_memory();

	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;
		if (!gelf_getphdr(elf, (int)i, &header))
			return damaged("%s", elf_errmsg(-1));
		if (header.p_type == PT_TLS)
			return damaged("it has thread-local variables");
		hsa_status_t status = header.p_type == PT_LOAD ? add_segment(object, &header) : HSA_STATUS_SUCCESS;
		if (status != HSA_STATUS_SUCCESS)
			return status;
	}
	return object->image_bytes ? divide_image(object) : damaged("it has nothing to load");
}

static hsa_status_t read_host_target(struct code_object *object, const void *note, size_t note_bytes)
{
	struct host_target_note target;
	if (note_bytes < sizeof(target))
		return damaged("its target note is cut short");
	memcpy(&target, note, sizeof(target));
	if (!target.version || target.version > HOST_CODE_OBJECT_VERSION)
		return damaged("it is a host code object of version %u, and this Tandem reads up to version %d",
		               target.version, HOST_CODE_OBJECT_VERSION);
	object->version = target.version;
	object->x86_64_level = target.x86_64_level;
	return HSA_STATUS_SUCCESS;
}

static bool note_is(const GElf_Nhdr *note, const char *its_owner, const char *owner, uint32_t type)
{
	return note->n_type == type && note->n_namesz == strlen(owner) + 1 &&
	       memcmp(its_owner, owner, note->n_namesz) == 0;
}

static hsa_status_t read_note_section(struct code_object *object, Elf_Data *data)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	for (size_t offset = 0; status == HSA_STATUS_SUCCESS && offset < data->d_size;) {
		GElf_Nhdr note;
		size_t owner_at, content_at;
		offset = gelf_getnote(data, offset, &note, &owner_at, &content_at);
		if (!offset)
			return damaged("a note is cut short");
		const char *owner = (const char *)data->d_buf + owner_at;
		const char *content = (const char *)data->d_buf + content_at;
		if (note_is(&note, owner, METADATA_NOTE_OWNER, METADATA_NOTE_TYPE))
			status = metadata_read(object, content, note.n_descsz);
		else if (object->for_host && note_is(&note, owner, HOST_NOTE_OWNER, HOST_NOTE_TARGET))
			status = read_host_target(object, content, note.n_descsz);
	}
	return status;
}

static hsa_status_t read_notes(struct code_object *object, Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		if (!gelf_getshdr(section, &header) || header.sh_type != SHT_NOTE)
			continue;
		Elf_Data *data = elf_getdata(section, NULL);
		hsa_status_t status = data ? read_note_section(object, data) : damaged("%s", elf_errmsg(-1));
		if (status != HSA_STATUS_SUCCESS)
			return status;
	}
	if (!object->version)
		return damaged("it is an x86-64 library that Tandem's compiler did not write");
	return HSA_STATUS_SUCCESS;
}

hsa_status_t code_object_read(struct code_object *object, const void *file, size_t file_bytes)
{
	static hsa_status_t (*const steps[])(struct code_object *, Elf *) = {
		check_seal, read_header, read_segments, read_notes, linkage_read,
	};

	*object = (struct code_object){
		.arena = msgpack_zone_new(ARENA_CHUNK_BYTES),
		.file = file,
		.file_bytes = file_bytes,
		.image_alignment = IMAGE_PAGE_BYTES,
	};
	if (!object->arena)
		return out_of_memory();

	elf_version(EV_CURRENT);
	Elf *elf = elf_memory((char *)file, file_bytes);
	hsa_status_t status = HSA_STATUS_SUCCESS;
	for (size_t i = 0; i < ARRAY_SIZE(steps) && status == HSA_STATUS_SUCCESS; i++)
		status = steps[i](object, elf);
	elf_end(elf);
	if (status != HSA_STATUS_SUCCESS)
		code_object_release(object);
	return status;
}

void code_object_release(struct code_object *object)
{
	table_clear(&object->metadata, NULL);
	msgpack_zone_free(object->arena);
}
