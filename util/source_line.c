#include "util/source_line.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "util/log.h"
#include "util/prefix.h"

#define LONGEST_PATH ((int)(SOURCE_LINE_BYTES - sizeof("...:2147483647")))

#define FUNCTIONS(X)                                                                                                   \
	X(elf_version)                                                                                                 \
	X(elf_memory)                                                                                                  \
	X(elf_end)                                                                                                     \
	X(dwarf_begin_elf)                                                                                             \
	X(dwarf_end)                                                                                                   \
	X(dwarf_get_units)                                                                                             \
	X(dwarf_getsrc_die)                                                                                            \
	X(dwarf_lineaddr)                                                                                              \
	X(dwarf_lineno)                                                                                                \
	X(dwarf_linesrc)

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is a member
#define DECLARE(name) __typeof__(name) *name;
#define FIND(name) is_loaded = is_loaded && (dw.name = dlsym(library, #name));
// NOLINTEND(bugprone-macro-parentheses)

static struct {
	FUNCTIONS(DECLARE)
} dw;
static bool is_loaded;

/* Linking it would make every program load three more libraries at its start. */
static void load(void)
{
	char path[PATH_MAX];
	void *library = dlopen(prefix_path_or(PREFIX_DW_LIBRARY, "libdw.so.1", path), RTLD_NOW);
	is_loaded = library != NULL;
	FUNCTIONS(FIND)
	if (is_loaded)
		dw.elf_version(EV_CURRENT);
	else
		log_error("source lines need libdw: %s", dlerror());
}

/* Code that the compiler made up has line 0, and is counted to the line before it. */
static Dwarf_Line *find_row(Dwarf_Die *unit, Dwarf_Addr address, int *number)
{
	Dwarf_Line *row;
	while ((row = dw.dwarf_getsrc_die(unit, address)) && !dw.dwarf_lineno(row, number) && !*number &&
	       !dw.dwarf_lineaddr(row, &address) && address)
		address--;
	return row && *number ? row : NULL;
}

static bool describe(Dwarf *dwarf, Dwarf_Addr address, char place[SOURCE_LINE_BYTES])
{
	Dwarf_Die die;
	for (Dwarf_CU *unit = NULL; !dw.dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);) {
		int number = 0;
		Dwarf_Line *row = find_row(&die, address, &number);
		const char *path = row ? dw.dwarf_linesrc(row, NULL, NULL) : NULL;
		if (!path)
			continue;
		size_t excess = strlen(path) > LONGEST_PATH ? strlen(path) - LONGEST_PATH : 0;
		snprintf(place, SOURCE_LINE_BYTES, "%s%s:%d", excess ? "..." : "", path + excess, number);
		return true;
	}
	return false;
}

bool source_line_find(struct blob file, size_t address, char place[SOURCE_LINE_BYTES])
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load);
	if (!is_loaded)
		return false;
	Elf *elf = dw.elf_memory(file.data, file.size);
	Dwarf *dwarf = elf ? dw.dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
	bool found = dwarf && describe(dwarf, address, place);
	dw.dwarf_end(dwarf);
	dw.elf_end(elf);
	return found;
}
