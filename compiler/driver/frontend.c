/* Runs clang, for its front end alone. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/driver/build.h"
#include "compiler/driver/c11_atomics.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/source.h"
#include "compiler/driver/tool.h"
#include "compiler/ir/ir.h"
#include "compiler/shared/binary.h"
#include "compiler/shared/language.h"
#include "util/config.h"
#include "util/prefix.h"

#define PRELUDE_HEADER "prelude.h"
#define CLANG_OWN_HEADER "/include/opencl-c-base.h"
#define NAMELESS_SOURCE "<source>"
#define EMBEDDED_FOLDER "<headers>"

#define AS_ENABLED(name) ",+" #name
#define AS_MACRO(name) "-D" #name "=1",
#define PRAGMA(name, state) " _Pragma(\"OPENCL EXTENSION " name " : " state "\")"
#define AS_DECLARATION(name) PRAGMA(#name, "begin") PRAGMA(#name, "end")

struct frontend {
	const struct build *build;
	const char *source_name;
	struct blob source;
	struct text_list search_folders;
};

struct attempt {
	bool succeeded;
	struct blob bitcode, messages;
	struct text_list headers; /* the user's own that it included */
};

/* A debugger shows lines only from a file, so a source that has none gets one in the cache. */
static const char *name_source(const struct build *build)
{
	if (*build->request.source_name)
		return build->request.source_name;
	if (!(build->options.flags & OBJECT_DEBUG_INFO) || !build->cache_entry)
		return NAMELESS_SOURCE;
	const char *path = text_format("%s.cl", build->cache_entry);
	if (blob_write_file(path, source_normalize(build->request.source)))
		return NAMELESS_SOURCE;
	depend_on_own_file(path);
	return path;
}

/* Clang would take a leading '@' for a file of further arguments, and '-' or '=' for something other than a path. */
static void add_search_folder(struct frontend *frontend, const char *folder)
{
	char *path = text_format("%s%s", strchr("@-=", folder[0]) ? "./" : "", folder);
	for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
		path[length - 1] = '\0';
	text_list_add_once(&frontend->search_folders, path);
}

static void choose_search_folders(struct frontend *frontend)
{
	const struct build *build = frontend->build;
	if (build->request.header_count)
		add_search_folder(frontend, EMBEDDED_FOLDER);
	if (*build->request.source_name)
		add_search_folder(frontend, text_folder_of(build->request.source_name));
	for (size_t i = 0; i < build->options.folders.count; i++)
		add_search_folder(frontend, build->options.folders.items[i]);
	add_search_folder(frontend, ".");
	add_search_folder(frontend, text_prefix_path(PREFIX_HEADERS));
}

/* To clang they seem to lie in a folder of their own. Of two with one name, the first counts. */
static void add_embedded_headers(const struct compile_request *request, struct tool *clang)
{
	struct text_list names = { 0 };
	for (size_t i = 0; i < request->header_count; i++) {
		const struct compile_header *header = &request->headers[i];
		if (text_list_has(&names, header->name))
			continue;
		text_list_add(&names, header->name);
		const char *contents = tool_path(tool_add_file(clang, source_normalize(header->text)));
		const char *mapping = text_format("%s%s;%s", header->name[0] == '/' ? "" : EMBEDDED_FOLDER "/",
		                                  header->name, contents);
		TEXT_LIST_ADD(&clang->arguments, "-Xclang", "-remap-file", "-Xclang", mapping);
		depend_on_text(header->text);
	}
}

static void force_header(struct tool *clang, const char *name)
{
	const char *path = text_data_path(name);
	TEXT_LIST_ADD(&clang->arguments, "-include", path);
	depend_on_file(path);
}

static void add_language(const struct build *build, struct text_list *arguments)
{
	static const char *const extension_macros[] = { LANGUAGE_EXTENSIONS(AS_MACRO) NULL };
	static const char *const feature_macros[] = { LANGUAGE_FEATURES(AS_MACRO) NULL };
	TEXT_LIST_ADD(arguments, "-cl-std=CL1.2", "-Xclang",
	              "-cl-ext=-all" LANGUAGE_EXTENSIONS(AS_ENABLED) LANGUAGE_FEATURES(AS_ENABLED));
	text_list_add_all(arguments, extension_macros);
	if (build->options.has_feature_macros) /* older clangs define only some of them */
		text_list_add_all(arguments, feature_macros);
	text_list_add(arguments, "-D__DECLARE_EXTENSIONS=" LANGUAGE_EXTENSIONS(AS_DECLARATION));
	TEXT_LIST_ADD(arguments, "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1");
	/* Older compilers let these pass, and programs were written for them. */
	text_list_add(arguments, "-Wno-macro-redefined");
	if (!text_list_has(&build->options.clang, "-Werror"))
		TEXT_LIST_ADD(arguments, "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
		              "-Wno-error=implicit-int");
}

static void prepare_clang(const struct frontend *frontend, struct tool *clang)
{
	const struct build *build = frontend->build;
	struct codegen_options codegen = build_codegen_options(build);
	struct text_list *arguments = &clang->arguments;
	tool_init(clang, TANDEM_CLANG, frontend->source);
	tool_hold_messages(clang);

	text_list_add_all(arguments, build->target->frontend_arguments(&codegen));
	/* At -O0, clang would leave out the bodies of inline functions and forbid all inlining. */
	TEXT_LIST_ADD(arguments, "--no-default-config", "-nostdlibinc", "-ffreestanding", "-fno-crash-diagnostics",
	              "-O2", "-Xclang", "-disable-llvm-passes", "-cl-kernel-arg-info", "-fdebug-compilation-dir=.");
	add_language(build, arguments);
	text_list_add_all(arguments, build->options.clang.items);
	for (size_t i = 0; i < frontend->search_folders.count; i++)
		TEXT_LIST_ADD(arguments, "-I", frontend->search_folders.items[i]);
	add_embedded_headers(&build->request, clang);
	force_header(clang, PRELUDE_HEADER);
	TEXT_LIST_ADD(arguments, "-x", "cl", TOOL_INPUT_PATH, "-o", "-");
}

/* Asks the preprocessor, since the pragma may stand in a header, a comment or an #if. */
static bool enables_c11_atomics(const struct frontend *frontend)
{
	struct tool clang;
	prepare_clang(frontend, &clang);
	text_list_add(&clang.arguments, "-E");
	tool_run(&clang); /* compiling will show what is wrong */
	bool enabled = c11_atomics_enabled(tool_read(&clang, STDOUT_FILENO));
	tool_close(&clang);
	return enabled;
}

static char *remove_escapes(char *path)
{
	char *out = path;
	for (const char *in = path; *in; in++)
		*out++ = in[0] == '\\' && in[1] ? *++in : *in;
	*out = '\0';
	return path;
}

/* Clang's own header changes only with it, and ours are noted where they are forced in. */
static bool is_users_header(const char *path)
{
	return !text_starts_with(path, text_data_path("")) && !strstr(path, CLANG_OWN_HEADER);
}

static struct text_list users_headers_among(char *lines)
{
	struct text_list headers = { 0 };
	for (char *line, *rest = lines; (line = strtok_r(rest, "\n", &rest));)
		if (is_users_header(line))
			text_list_add_once(&headers, remove_escapes(line));
	return headers;
}

static struct attempt attempt_compile(const struct frontend *frontend, bool c11_atomics)
{
	struct tool clang;
	prepare_clang(frontend, &clang);
	if (c11_atomics)
		force_header(&clang, C11_ATOMICS_HEADER);
	int included = tool_add_file(&clang, (struct blob){ 0 });
	TEXT_LIST_ADD(&clang.arguments, "-emit-llvm", "-c", "-Xclang", "-sys-header-deps", "-Xclang",
	              "-header-include-file", "-Xclang", tool_path(included));

	struct attempt attempt = { .succeeded = tool_run(&clang) };
	attempt.bitcode = tool_read(&clang, STDOUT_FILENO);
	attempt.messages = tool_read(&clang, STDERR_FILENO);
	attempt.headers = users_headers_among(tool_read(&clang, included).data);
	tool_close(&clang);
	return attempt;
}

static bool header_mentions_c11_atomics(const struct compile_request *request, const struct text_list *paths)
{
	bool mentioned = false;
	for (size_t i = 0; i < request->header_count; i++)
		mentioned |= c11_atomics_mentioned(source_normalize(request->headers[i].text));
	for (size_t i = 0; i < paths->count; i++) {
		struct blob text;
		if (blob_read_file(paths->items[i], &text))
			continue;
		mentioned |= c11_atomics_mentioned(text);
		free(text.data);
	}
	return mentioned;
}

/* By C99's rule, a function that is only `inline` has its real definition elsewhere. Kernels never have one. */
static void keep_inline_functions(LLVMModuleRef module)
{
	ir_for_each_function (function, module)
		if (LLVMGetLinkage(function) == LLVMAvailableExternallyLinkage)
			LLVMSetLinkage(function, LLVMWeakODRLinkage);
}

LLVMModuleRef compile_source(const struct build *build)
{
	struct frontend frontend = { .build = build, .source_name = name_source(build) };
	frontend.source = source_named(build->request.source, frontend.source_name);
	choose_search_folders(&frontend);
	depend_on_text(frontend.source);
	depend_on_text((struct blob){ (void *)build->request.options, strlen(build->request.options) });

	bool mentioned = c11_atomics_mentioned(frontend.source);
	bool c11_atomics = mentioned && enables_c11_atomics(&frontend);
	struct attempt attempt = attempt_compile(&frontend, c11_atomics);
	bool in_doubt =
	        !mentioned && (!attempt.succeeded || header_mentions_c11_atomics(&build->request, &attempt.headers));
	if (in_doubt && (c11_atomics = enables_c11_atomics(&frontend)))
		attempt = attempt_compile(&frontend, c11_atomics);
	blob_write_fd(STDERR_FILENO, attempt.messages);
	if (!attempt.succeeded)
		return NULL;
	depend_on_headers(&attempt.headers, &frontend.search_folders);

	LLVMModuleRef module = parse_bitcode(build, attempt.bitcode);
	if (!module)
		return NULL;
	keep_inline_functions(module);
	ir_debug_bodies_as_kernels(module);
	if (c11_atomics)
		c11_atomics_order_plain_accesses(module);
	return module;
}
