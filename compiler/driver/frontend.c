/* Runs clang, for its front end alone. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/check/check.h"
#include "compiler/driver/build.h"
#include "compiler/driver/c11_atomics.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/headers.h"
#include "compiler/driver/source.h"
#include "compiler/driver/tool.h"
#include "compiler/shared/binary.h"
#include "compiler/shared/language.h"
#include "util/config.h"
#include "util/prefix.h"

#define PRELUDE_HEADER "prelude.h"
#define CACHEABLE_HEADER "cacheable.h"
#define CACHEABLE_HEADER_COMPLAINT "attempt to use a poisoned identifier"
#define NAMELESS_SOURCE "<source>"

#define AS_ENABLED(name) ",+" #name
#define AS_DISABLED(name) ",-" #name
#define AS_MACRO(name) "-D" #name "=1",
#define PRAGMA(name, state) " _Pragma(\"OPENCL EXTENSION " name " : " state "\")"
#define AS_DECLARATION(name) PRAGMA(#name, "begin") PRAGMA(#name, "end")

struct frontend {
	struct build *build;
	struct blob source;
	struct headers headers;
	bool cacheable, c11_atomics; /* as far as is known */
};

struct attempt {
	bool succeeded;
	struct blob bitcode, messages;
	struct files_read files;
};

/* A debugger shows lines only from a file, so a source that has none gets one in the cache. */
static const char *name_source(const struct build *build, struct blob text)
{
	if (*build->request.source_name)
		return build->request.source_name;
	if (!(build->options.flags & OBJECT_DEBUG_INFO) || !build->cache_entry || build->options.is_checked)
		return NAMELESS_SOURCE;
	const char *path = text_format("%s.cl", build->cache_entry);
	if (blob_replace_file(path, text))
		return NAMELESS_SOURCE;
	depend_on_own_file(path);
	return path;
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
	static const char *const float_atomic_macros[] = { FLOAT_ATOMIC_FEATURES(AS_MACRO) NULL };
	/* Clang warns of the pragmas of these last extensions, unless it is the prelude that declares them. */
	TEXT_LIST_ADD(arguments, build->options.standard, "-Xclang",
	              "-cl-ext=-all" LANGUAGE_EXTENSIONS(AS_ENABLED) LANGUAGE_FEATURES(AS_ENABLED)
	                      SUB_GROUP_EXTENSIONS(AS_DISABLED) AS_DISABLED(cl_ext_float_atomics));
	text_list_add_all(arguments, extension_macros);
	if (!strcmp(build->options.standard, "-cl-std=CL3.0")) /* older clangs define only some of them */
		text_list_add_all(arguments, feature_macros);
	else if (!strcmp(build->options.standard, "-cl-std=CL2.0"))
		text_list_add_all(arguments, float_atomic_macros);
	text_list_add(arguments, "-D__DECLARE_EXTENSIONS=" LANGUAGE_EXTENSIONS(AS_DECLARATION));
	TEXT_LIST_ADD(arguments, "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1");
	/* Older compilers let these pass, and programs were written for them. */
	text_list_add(arguments, "-Wno-macro-redefined");
	if (!text_list_has(&build->options.macros_and_warnings, "-Werror"))
		TEXT_LIST_ADD(arguments, "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
		              "-Wno-error=implicit-int");
}

static void write_quoted(FILE *stream, const struct text_list *words)
{
	for (size_t i = 0; i < words->count; i++) {
		fputc('"', stream);
		for (const char *letter = words->items[i]; *letter; letter++) {
			if (*letter == '"' || *letter == '\\')
				fputc('\\', stream);
			fputc(*letter, stream);
		}
		fputs("\"\n", stream);
	}
}

/* They may be too long for a command line. The file goes past clang's driver, which would copy it to /tmp. */
static void add_users_arguments(const struct frontend *frontend, struct tool *clang)
{
	struct blob words;
	FILE *stream = must_have(open_memstream((char **)&words.data, &words.size));
	write_quoted(stream, &frontend->build->options.macros_and_warnings);
	write_quoted(stream, &frontend->headers.arguments);
	must_have(fclose(stream) ? NULL : words.data);
	text_list_add(&clang->arguments, text_format("-Xclang=@%s", tool_path(clang, tool_add_file(clang, words))));
	free(words.data);
}

static void prepare_clang(const struct frontend *frontend, struct tool *clang)
{
	const struct build *build = frontend->build;
	struct text_list *arguments = &clang->arguments;
	tool_init(clang, text_prefix_path_or(PREFIX_CLANG, TANDEM_CLANG), frontend->source);

	target_tell_clang(build->request.target, arguments);
	/* At -O0, clang would leave out the bodies of inline functions and forbid all inlining. */
	TEXT_LIST_ADD(arguments, "--no-default-config", "-nostdlibinc", "-ffreestanding", "-fno-crash-diagnostics",
	              "-fintegrated-cc1", "-O2", "-Xclang", "-disable-llvm-passes", "-Xclang", "-no-emit-llvm-uselists",
	              "-cl-kernel-arg-info", "-fdebug-compilation-dir=.");
	add_language(build, arguments);
	text_list_add_all(arguments, build->options.clang.items);
	if (build->options.is_checked)
		text_list_add_all(arguments, check_frontend_arguments(build->request.source));
	add_users_arguments(frontend, clang);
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

static struct attempt attempt_compile(const struct frontend *frontend)
{
	struct tool clang;
	prepare_clang(frontend, &clang);
	if (frontend->c11_atomics)
		force_header(&clang, C11_ATOMICS_HEADER);
	if (frontend->cacheable)
		force_header(&clang, CACHEABLE_HEADER);
	int lists = headers_ask_for_lists(&clang);
	TEXT_LIST_ADD(&clang.arguments, "-emit-llvm", "-c");

	tool_start(&clang);
	while (!tool_has_ended(&clang) && load_backend()->work_ahead(frontend->build))
		;
	struct attempt attempt = { .succeeded = tool_finish(&clang) };
	attempt.bitcode = tool_read(&clang, STDOUT_FILENO);
	attempt.messages = tool_read(&clang, STDERR_FILENO);
	attempt.files = headers_collect_lists(&clang, lists);
	tool_close(&clang);
	return attempt;
}

/* Macros from the options are defined before CACHEABLE_HEADER is read, and so escape it. */
static bool options_are_cacheable(const struct options *options)
{
	static const char *const prefixes[] = { "__DATE__", "__TIME", "__has_include", "__has_embed" };
	for (size_t i = 0; i < options->macros_and_warnings.count; i++)
		for (size_t j = 0; j < ARRAY_SIZE(prefixes); j++)
			if (strstr(options->macros_and_warnings.items[i], prefixes[j]))
				return false;
	return true;
}

/* Most programs take one attempt. Another follows whenever one shows that the program needs something more. */
static struct attempt run_clang(struct frontend *frontend)
{
	struct headers *headers = &frontend->headers;
	bool asked = c11_atomics_mentioned(frontend->source);
	frontend->c11_atomics = asked && enables_c11_atomics(frontend);
	for (;;) {
		struct attempt attempt = attempt_compile(frontend);
		size_t in_memory = headers->in_memory.list.count;
		if (!attempt.succeeded && !headers_decode(headers, &attempt.files, attempt.messages.data))
			return (struct attempt){ 0 };
		if (headers->in_memory.list.count > in_memory) {
			asked = false;
			continue;
		}
		if (frontend->cacheable && !attempt.succeeded &&
		    strstr(attempt.messages.data, CACHEABLE_HEADER_COMPLAINT)) {
			frontend->cacheable = false;
			continue;
		}
		if (frontend->c11_atomics || asked)
			return attempt;
		headers_look_for_c11_atomics(headers, &attempt.files);
		asked = !attempt.succeeded || headers->mention_c11_atomics || c11_atomics_mentioned(frontend->source);
		if (!asked || !(frontend->c11_atomics = enables_c11_atomics(frontend)))
			return attempt;
	}
}

bool compile_source(struct build *build, struct compiled_source *compiled)
{
	struct frontend frontend = { .build = build, .cacheable = options_are_cacheable(&build->options) };
	struct blob text;
	const char *name = *build->request.source_name ? build->request.source_name : NAMELESS_SOURCE;
	if (!source_decode(build->request.source, name, &text))
		return false;
	frontend.source = source_named(text, name_source(build, text));
	if (memmem(text.data, text.size, "include", strlen("include")))
		dependencies_await_tick();

	struct attempt attempt = headers_init(&frontend.headers, build) ? run_clang(&frontend) : (struct attempt){ 0 };
	tools_drop_files();
	log_messages(attempt.messages);
	if (!attempt.succeeded)
		return false;
	if (!frontend.cacheable)
		depend_on_the_unknown();
	depend_on_headers(&attempt.files, &frontend.headers.folders);
	*compiled = (struct compiled_source){ name, text, attempt.bitcode, frontend.c11_atomics };
	return true;
}
