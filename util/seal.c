/* One changed bit must not make a sealed object look like one that never had a checksum. So the notes lie in a section
 * each, either of them demands a checksum, and they are looked for both through the sections and through the segments.
 */
#include "util/seal.h"

#include <gelf.h>
#include <string.h>
#include <xxhash.h>

#include "util/macros.h"

struct marks {
	uint32_t version; /* the highest that was seen, or 0 */
	size_t seal_at;   /* in the file, or 0 */
};

uint64_t checksum_around(struct blob file, size_t checksum_at)
{
	size_t after = checksum_at + sizeof(uint64_t);
	return XXH3_64bits_withSeed((char *)file.data + after, file.size - after, XXH3_64bits(file.data, checksum_at));
}

static void read_notes(Elf *elf, uint64_t offset, uint64_t bytes, struct marks *marks)
{
	Elf_Data *notes = elf_getdata_rawchunk(elf, (int64_t)offset, bytes, ELF_T_NHDR);
	GElf_Nhdr note;
	size_t owner_at, value_at;
	for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &owner_at, &value_at));) {
		const char *start = notes->d_buf;
		if (note.n_namesz != sizeof(SEAL_NOTE_OWNER) ||
		    memcmp(start + owner_at, SEAL_NOTE_OWNER, note.n_namesz) != 0)
			continue;
		uint32_t version = 0;
		if (note.n_type == SEAL_NOTE_VERSION && note.n_descsz == sizeof(version))
			memcpy(&version, start + value_at, sizeof(version));
		marks->version = MAX(marks->version, version);
		if (note.n_type == SEAL_NOTE_CHECKSUM && note.n_descsz == sizeof(struct seal))
			marks->seal_at = offset + value_at;
	}
}

static struct marks find_marks(struct blob file)
{
	struct marks marks = { 0 };
	elf_version(EV_CURRENT);
	Elf *elf = elf_memory(file.data, file.size);
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_NOTE)
			read_notes(elf, segment.p_offset, segment.p_filesz, &marks);
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
			read_notes(elf, header.sh_offset, header.sh_size, &marks);
	elf_end(elf);
	return marks;
}

bool seal_code_object(struct blob file)
{
	size_t at = find_marks(file).seal_at;
	if (!at)
		return false;
	struct seal seal = { .file_bytes = file.size };
	memcpy((char *)file.data + at, &seal, sizeof(seal));
	seal.checksum = checksum_around(file, at + offsetof(struct seal, checksum));
	memcpy((char *)file.data + at, &seal, sizeof(seal));
	return true;
}

const char *seal_problem(struct blob file)
{
	struct marks marks = find_marks(file);
	if (marks.version > BINARY_FORMAT_VERSION)
		return "has a newer format than this Tandem knows";
	if (!marks.seal_at)
		return marks.version >= FIRST_SEALED_VERSION ? "is damaged: its checksum is missing" : NULL;

	struct seal seal;
	memcpy(&seal, (char *)file.data + marks.seal_at, sizeof(seal));
	if (seal.file_bytes > file.size)
		return "is cut short";
	file.size = seal.file_bytes;
	if (file.size < marks.seal_at + sizeof(seal) ||
	    seal.checksum != checksum_around(file, marks.seal_at + offsetof(struct seal, checksum)))
		return "is damaged, or was changed after it was built: its checksum is wrong";
	return NULL;
}
