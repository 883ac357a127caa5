#include "compiler/shared/binary.h"

#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "util/config.h"

bool blob_starts_with(struct blob blob, const char *prefix)
{
	return blob.size >= strlen(prefix) && !memcmp(blob.data, prefix, strlen(prefix));
}

bool target_is_host(const char *target)
{
	return !strcmp(target, "host") || !strncmp(target, "x86-64", strlen("x86-64"));
}

/* Bitcode is the same for every x86-64 level. */
static const char *bitcode_target(const char *target)
{
	return target_is_host(target) ? "host" : target;
}

struct blob object_pack(enum binary_kind kind, const char *target, uint32_t flags, struct blob bitcode)
{
	struct object_header header = {
		.format_version = BINARY_FORMAT_VERSION,
		.llvm_version = TANDEM_LLVM_VERSION,
		.kind = kind,
		.flags = flags,
		.bitcode_hash = XXH3_64bits(bitcode.data, bitcode.size),
	};
	memcpy(header.magic, OBJECT_MAGIC, sizeof(header.magic));
	snprintf(header.target, sizeof(header.target), "%s", bitcode_target(target));

	char *data = malloc(sizeof(header) + bitcode.size);
	if (data)
		memcpy(mempcpy(data, &header, sizeof(header)), bitcode.data, bitcode.size);
	return (struct blob){ data, sizeof(header) + bitcode.size };
}

bool object_unpack(struct blob binary, const char *target, struct object_header *header, struct blob *bitcode)
{
	if (binary.size < sizeof(*header))
		return false;
	memcpy(header, binary.data, sizeof(*header));
	*bitcode = (struct blob){ (char *)binary.data + sizeof(*header), binary.size - sizeof(*header) };
	return !memcmp(header->magic, OBJECT_MAGIC, sizeof(header->magic)) &&
	       header->format_version == BINARY_FORMAT_VERSION && header->llvm_version == TANDEM_LLVM_VERSION &&
	       (header->kind == BINARY_OBJECT || header->kind == BINARY_LIBRARY) &&
	       !strncmp(header->target, bitcode_target(target), sizeof(header->target)) &&
	       header->bitcode_hash == XXH3_64bits(bitcode->data, bitcode->size);
}

static bool notes_name_another_version(Elf_Data *notes)
{
	const uint32_t ours = BINARY_FORMAT_VERSION;
	GElf_Nhdr note;
	size_t owner_at, value_at;
	for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &owner_at, &value_at));) {
		const char *bytes = notes->d_buf;
		if (note.n_type == BINARY_NOTE_VERSION && note.n_namesz == sizeof(BINARY_NOTE_OWNER) &&
		    !memcmp(bytes + owner_at, BINARY_NOTE_OWNER, sizeof(BINARY_NOTE_OWNER)))
			return note.n_descsz != sizeof(ours) || memcmp(bytes + value_at, &ours, sizeof(ours)) != 0;
	}
	return false;
}

/* One without our note comes from another compiler, and is welcome. */
static bool is_code_object(Elf *elf, const char *target)
{
	GElf_Ehdr header;
	if (!gelf_getehdr(elf, &header) || header.e_type != ET_DYN ||
	    header.e_machine != (target_is_host(target) ? EM_X86_64 : EM_AMDGPU))
		return false;
	for (int i = 0; i < header.e_phnum; i++) {
		GElf_Phdr segment;
		if (!gelf_getphdr(elf, i, &segment))
			return false;
		if (segment.p_type != PT_NOTE)
			continue;
		Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_NHDR);
		if (!notes || notes_name_another_version(notes))
			return false;
	}
	return true;
}

enum binary_kind binary_kind_for_target(struct blob binary, const char *target)
{
	struct object_header header;
	struct blob bitcode;
	if (object_unpack(binary, target, &header, &bitcode))
		return (enum binary_kind)header.kind;

	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(binary.data, binary.size);
	bool usable = elf && is_code_object(elf, target);
	elf_end(elf);
	return usable ? BINARY_CODE_OBJECT : BINARY_INVALID;
}

bool is_binary(struct blob file)
{
	return blob_starts_with(file, ELFMAG) || blob_starts_with(file, OBJECT_MAGIC);
}
