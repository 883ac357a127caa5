#include "compiler/driver/headers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/driver/c11_atomics.h"
#include "compiler/driver/header_map.h"
#include "compiler/driver/source.h"
#include "util/prefix.h"

#define FOLDERS_WORTH_A_MAP 64
#define MAKE_TARGET "output"
/* Clang lists no header that it refuses for its encoding, but names it between these words. */
#define BEFORE_REFUSED_HEADER "byte order mark detected in '"
#define AFTER_REFUSED_HEADER "', but encoding"

/* Clang would take a leading '@' for a file of further arguments, and '-' or '=' for something other than a path. */
static void add_folder(struct headers *headers, const char *folder)
{
	char *path = text_format("%s%s", strchr("@-=", folder[0]) ? "./" : "", folder);
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
		path[length - 1] = '\0';
	if (text_set_add(&headers->folders, path))
		TEXT_LIST_ADD(&headers->arguments, "-I", path);
}

/* The texts are those of the last `count` paths of `in_memory`. */
static bool put_in_memory(struct headers *headers, const struct blob *texts, size_t count)
{
	struct text_list files = tools_share_files(texts, count);
	for (size_t i = 0; i < count; i++) {
		const char *path = headers->in_memory.list.items[headers->in_memory.list.count - count + i];
		if (strchr(path, ';'))
			return report_error("the header %s cannot have a ';' in its name", path);
		TEXT_LIST_ADD(&headers->arguments, "-remap-file",
		              text_format("%s%s;%s", path[0] == '@' ? "./" : "", path, files.items[i]));
		headers->mention_c11_atomics |= c11_atomics_mentioned(texts[i]);
	}
	return true;
}

/* To clang they seem to lie in a folder of their own. Of two with one name, the first counts. */
static bool add_embedded(struct headers *headers, const struct compile_request *request)
{
	struct blob *texts = must_have(calloc(request->header_count + 1, sizeof(*texts)));
	size_t count = 0;
	bool valid = true;
	for (size_t i = 0; i < request->header_count && valid; i++) {
		const struct compile_header *header = &request->headers[i];
		const char *path = text_format("%s%s", header->name[0] == '/' ? "" : EMBEDDED_FOLDER "/", header->name);
		if (text_set_add(&headers->in_memory, path))
			valid = source_decode(header->text, path, &texts[count++]);
	}
	valid = valid && put_in_memory(headers, texts, count);
	free(texts);
	return valid;
}

/* Returns the folders' absolute paths, by which clang then knows their headers. */
static struct text_list add_header_map(struct headers *headers, const struct text_list *folders)
{
	char *current = getcwd(NULL, 0);
	if (!current)
		return (struct text_list){ 0 };
	struct text_set absolute = { 0 };
	for (size_t i = 0; i < folders->count; i++) {
		const char *folder = folders->items[i];
		text_set_add(&absolute, folder[0] == '/' ? folder : text_format("%s/%s", current, folder));
	}
	free(current);
	struct blob map = make_header_map(&absolute.list);
	TEXT_LIST_ADD(&headers->arguments, "-I", tools_share_files(&map, 1).items[0]);
	return absolute.list;
}

bool headers_init(struct headers *headers, const struct build *build)
{
	*headers = (struct headers){ 0 };
	if (build->request.header_count)
		add_folder(headers, EMBEDDED_FOLDER);
	struct text_list folders = { 0 };
	if (*build->request.source_name)
		text_list_add(&folders, text_folder_of(build->request.source_name));
	text_list_add_all(&folders, build->options.folders.items);
	TEXT_LIST_ADD(&folders, ".", text_prefix_path(PREFIX_HEADERS));
	struct text_list mapped =
	        folders.count < FOLDERS_WORTH_A_MAP ? (struct text_list){ 0 } : add_header_map(headers, &folders);
	for (size_t i = 0; i < folders.count; i++)
		add_folder(headers, folders.items[i]);
	for (size_t i = 0; i < mapped.count; i++)
		text_set_add(&headers->folders, mapped.items[i]);
	return add_embedded(headers, &build->request);
}

int headers_ask_for_lists(struct tool *clang)
{
	int included = tool_add_file(clang, (struct blob){ 0 }), all = tool_add_file(clang, (struct blob){ 0 });
	TEXT_LIST_ADD(&clang->arguments, "-Xclang", "-sys-header-deps", "-Xclang", "-header-include-file", "-Xclang",
	              tool_path(clang, included), "-Xclang", "-dependency-file", "-Xclang", tool_path(clang, all),
	              "-Xclang", "-MT", "-Xclang", MAKE_TARGET);
	return included;
}

static void add_if_on_disk(struct text_set *files, const char *path)
{
	if (*path && !text_starts_with(path, EMBEDDED_FOLDER "/") && strcmp(path, TOOL_INPUT_PATH) != 0)
		text_set_add(files, path);
}

/* One path a line, written as in a C string. */
static struct text_set parse_included(char *in)
{
	struct text_set files = { 0 };
	for (char *path = in, *out = in; *in; in++) {
		if (*in == '\n') {
			*out++ = '\0';
			add_if_on_disk(&files, path);
			path = out;
		} else if (in[0] == '\\' && in[1]) {
			*out++ = *++in == 'n' ? '\n' : *in;
		} else {
			*out++ = *in;
		}
	}
	return files;
}

/* A rule for make. A path that this cannot spell comes out as a missing file, which keeps the build from the cache. */
static struct text_set parse_rule(char *in)
{
	struct text_set files = { 0 };
	in += strcspn(in, " ");
	for (char *path = in, *out = in; *in; in++) {
		if (*in == ' ' || *in == '\n') {
			*out++ = '\0';
			add_if_on_disk(&files, path);
			path = out;
		} else if (text_starts_with(in, "\\ ") || text_starts_with(in, "\\#") || text_starts_with(in, "$$")) {
			*out++ = *++in;
		} else if (!text_starts_with(in, "\\\n")) {
			*out++ = *in;
		}
	}
	return files;
}

struct files_read headers_collect_lists(const struct tool *clang, int lists)
{
	return (struct files_read){
		.included = parse_included(tool_read(clang, lists).data),
		.all = parse_rule(tool_read(clang, lists + 1).data),
	};
}

/* A second read of a pipe would wait for ever. */
static bool read_header(const char *path, struct blob *saved)
{
	struct stat status;
	return !stat(path, &status) && S_ISREG(status.st_mode) && !blob_read_file(path, saved);
}

void headers_look_for_c11_atomics(struct headers *headers, const struct files_read *files)
{
	struct blob saved;
	for (size_t i = 0; i < files->included.list.count; i++) {
		if (read_header(files->included.list.items[i], &saved)) {
			headers->mention_c11_atomics |= c11_atomics_mentioned(saved);
			free(saved.data);
		}
	}
}

static bool decode_header(struct headers *headers, const char *path, bool was_refused)
{
	struct blob saved, text;
	if (text_set_has(&headers->in_memory, path) || !read_header(path, &saved))
		return true;
	if (!source_decode(saved, path, &text))
		return false;
	size_t leading_mark = blob_starts_with(saved, UTF8_BYTE_ORDER_MARK) ? strlen(UTF8_BYTE_ORDER_MARK) : 0;
	if (!was_refused && text.size + leading_mark == saved.size)
		return true;
	text_set_add(&headers->in_memory, path);
	return put_in_memory(headers, &text, 1);
}

bool headers_decode(struct headers *headers, const struct files_read *files, const char *messages)
{
	for (size_t i = 0; i < files->included.list.count; i++)
		if (!decode_header(headers, files->included.list.items[i], false))
			return false;
	const char *start = strstr(messages, BEFORE_REFUSED_HEADER);
	const char *end = start ? strstr(start += strlen(BEFORE_REFUSED_HEADER), AFTER_REFUSED_HEADER) : NULL;
	return !end || decode_header(headers, text_format("%.*s", (int)(end - start), start), true);
}
