#include "sim/code_lines.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "util/macros.h"

#define MOST_OBJECTS (1 << 20)
#define LARGEST_FILE_BYTES ((size_t)1 << 30)
#define URI_BYTES (3 * PATH_MAX)
#define FILE_SCHEME "file://"
#define HEXADECIMAL 16

/* The runtime may change its list meanwhile, so no pointer in it is trusted. Returns how many bytes could be read. */
static size_t peek(void *to, const void *from, size_t bytes)
{
	struct iovec local = { to, bytes }, remote = { (void *)from, bytes };
	ssize_t count = process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
	return MAX(count, 0);
}

/* Keeps in `nearest` the last object that starts at or before `pc`. */
static void search_runtime(const char *name, uint64_t pc, struct link_map *nearest)
{
	void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
	if (!library)
		return;
	struct r_debug list = { 0 };
	peek(&list, dlsym(library, "_amdgpu_r_debug"), sizeof(list));
	struct link_map entry = { .l_next = list.r_map };
	for (int i = 0; i < MOST_OBJECTS && peek(&entry, entry.l_next, sizeof(entry)) == sizeof(entry); i++)
		if (entry.l_addr <= pc && entry.l_addr > nearest->l_addr)
			*nearest = entry;
	dlclose(library);
}

static void decode_percents(char *text)
{
	for (const char *at = text; (*text = *at); text++, at++) {
		if (*at == '%' && at[1] && at[2]) {
			*text = (char)strtol((char[]){ at[1], at[2], '\0' }, NULL, HEXADECIMAL);
			at += 2;
		}
	}
}

static bool read_file(const char *path, size_t offset, struct blob part)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return false;
	bool whole = pread(fd, part.data, part.size, (off_t)offset) == (ssize_t)part.size;
	close(fd);
	return whole;
}

static size_t number_after(const char *uri, const char *key)
{
	const char *at = strstr(uri, key);
	return at ? strtoull(at + strlen(key), NULL, 0) : 0;
}

/* `uri` is memory://PID or file://PATH, and then #offset=N&size=N unless it is a whole file. The caller frees the data,
 * even after a failure. */
static bool read_object(char *uri, struct blob *file)
{
	size_t offset = number_after(uri, "#offset=");
	file->size = number_after(uri, "&size=");
	*strchrnul(uri, '#') = '\0';
	decode_percents(uri);
	const char *path = strncmp(uri, FILE_SCHEME, strlen(FILE_SCHEME)) ? NULL : uri + strlen(FILE_SCHEME);
	struct stat status;
	if (path && !file->size && !stat(path, &status))
		file->size = status.st_size;
	file->data = file->size && file->size <= LARGEST_FILE_BYTES ? malloc(file->size) : NULL;
	if (!file->data)
		return false;
	return path ? read_file(path, offset, *file) : peek(file->data, (const void *)offset, file->size) == file->size;
}

/* The application may have put the file, or the memory that held it, to another use. */
static bool is_loaded_at(struct blob file, uint64_t base)
{
	Elf64_Ehdr header;
	return file.size >= sizeof(header) && peek(&header, (const void *)base, sizeof(header)) == sizeof(header) &&
	       !memcmp(&header, file.data, sizeof(header));
}

bool code_line_find(uint64_t pc, char place[SOURCE_LINE_BYTES])
{
	struct link_map object = { 0 };
	search_runtime("libtandem.so.1", pc, &object);
	search_runtime("libhsa-runtime64.so.1", pc, &object);
	char uri[URI_BYTES];
	uri[peek(uri, object.l_name, sizeof(uri) - 1)] = '\0';
	struct blob file = { 0 };
	bool found = read_object(uri, &file) && is_loaded_at(file, object.l_addr) &&
	             source_line_find(file, pc - object.l_addr, place);
	free(file.data);
	return found;
}
