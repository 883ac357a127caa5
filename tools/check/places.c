#include "tools/check/places.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "check/protocol.h"
#include "tools/cli/cli.h"

#define MOST_FRAMES 4
#define MAX_QUOTED_BYTES 200

struct frame {
	const char *folder, *file, *function, *text;
	int line;
};

struct trace {
	json_t *frames;
	const char *inside;
	struct frame outermost_hidden;
	bool has_ended, takes_any;
};

Dwfl *places_open(pid_t process)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = dwfl_linux_proc_find_elf,
		.find_debuginfo = dwfl_standard_find_debuginfo,
	};
	Dwfl *files = dwfl_begin(&callbacks);
	if (files && !dwfl_linux_proc_report(files, process) && !dwfl_report_end(files, NULL, NULL))
		return files;
	dwfl_end(files);
	return NULL;
}

static json_t *text_of_line(const struct frame *frame)
{
	char path[PATH_MAX], *text = NULL;
	bool is_relative = frame->folder && frame->file[0] != '/';
	snprintf(path, sizeof(path), "%s%s%s", is_relative ? frame->folder : "", is_relative ? "/" : "", frame->file);
	struct stat status;
	FILE *file = frame->line && !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	size_t room = 0;
	int line = 0;
	while (file && line < frame->line && getline(&text, &room, file) >= 0)
		line++;
	char *start = text && line == frame->line ? text + strspn(text, " \t") : NULL;
	if (start)
		start[MIN(strcspn(start, "\r\n"), MAX_QUOTED_BYTES)] = '\0';
	json_t *result = cli_json_text(start ? start : "");
	free(text);
	if (file)
		fclose(file);
	return result;
}

static bool is_library_header(const char *file)
{
	static const char *const parts[] = { "/usr/include/",   "/usr/lib/",       "/include/c++/",
		                             "tandem/channel/", "tandem/client.h", "/share/tandem/" };
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (strstr(file, parts[i]))
			return true;
	return false;
}

static void add_frame(struct trace *trace, struct frame frame)
{
	if (is_library_header(frame.file) && !trace->takes_any) {
		trace->inside = frame.function;
		trace->outermost_hidden = frame;
		return;
	}
	if (trace->has_ended || json_array_size(trace->frames) == MOST_FRAMES)
		return;
	json_t *object = json_pack("{s:o, s:i, s:o, s:o}", "file", cli_json_text(frame.file), "line", frame.line,
	                           "function", cli_json_text(frame.function ? frame.function : "?"), "text",
	                           frame.text && *frame.text ? cli_json_text(frame.text) : text_of_line(&frame));
	if (trace->inside && !json_array_size(trace->frames))
		json_object_set_new(object, "inside", cli_json_text(trace->inside));
	json_array_append_new(trace->frames, object);
	trace->has_ended = frame.function && !strcmp(frame.function, "main");
}

static void add_kernel_frame(struct trace *trace, char *fields)
{
	struct frame frame = { .file = strsep(&fields, PLACE_END_OF_FIELD) };
	const char *line = strsep(&fields, PLACE_END_OF_FIELD);
	frame.line = line ? (int)strtol(line, NULL, 10) : 0;
	frame.function = strsep(&fields, PLACE_END_OF_FIELD);
	frame.text = fields;
	add_frame(trace, frame);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;
	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* Adds the functions under `scope` that hold the address, from the inside out. `frame` is the place that the next one
 * gets. dwarf_getscopes() would miss the code of a C++ lambda, which lies under a function that does not hold it. */
static bool add_functions(struct trace *trace, Dwarf_Die *scope, Dwarf_Files *files, Dwarf_Addr address,
                          struct frame *frame)
{
	Dwarf_Die die;
	for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		bool is_inlined = tag == DW_TAG_inlined_subroutine, holds = dwarf_haspc(&die, address) > 0;
		if (is_inlined && !holds)
			continue;
		if (add_functions(trace, &die, files, address, frame))
			return true;
		if (!holds || (!is_inlined && tag != DW_TAG_subprogram))
			continue;
		frame->function = string_of(&die, DW_AT_name);
		if (frame->file)
			add_frame(trace, *frame);
		frame->file = dwarf_filesrc(files, number_of(&die, DW_AT_call_file), NULL, NULL);
		frame->line = (int)number_of(&die, DW_AT_call_line);
		return !is_inlined;
	}
	return false;
}

/* Every unit is asked, since clang writes no table of their addresses. */
static bool add_lines(struct trace *trace, Dwfl_Module *module, Dwarf_Addr address)
{
	Dwarf_Addr bias;
	for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &bias));) {
		Dwarf_Line *row = dwarf_haspc(unit, address - bias) > 0 ? dwarf_getsrc_die(unit, address - bias) : NULL;
		Dwarf_Files *files;
		if (!row || dwarf_getsrcfiles(unit, &files, NULL))
			continue;
		struct frame frame = { string_of(unit, DW_AT_comp_dir), .file = dwarf_linesrc(row, NULL, NULL) };
		dwarf_lineno(row, &frame.line);
		if (!add_functions(trace, unit, files, address - bias, &frame) && frame.file) {
			frame.function = dwfl_module_addrname(module, address);
			add_frame(trace, frame);
		}
		return true;
	}
	return false;
}

static bool is_system_library(const char *path)
{
	static const char *const names[] = { "libtandem", "libOpenCL", "libc.so", "libstdc++", "libc++", "ld-linux" };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strncmp(basename(path), names[i], strlen(names[i])))
			return true;
	return false;
}

static void add_host_frame(struct trace *trace, Dwfl *process, Dwarf_Addr return_address)
{
	Dwarf_Addr address = return_address - 1, start;
	Dwfl_Module *module = process ? dwfl_addrmodule(process, address) : NULL;
	const char *path = module ? dwfl_module_info(module, NULL, &start, NULL, NULL, NULL, NULL, NULL) : NULL;
	if (!path || is_system_library(path) || trace->has_ended || add_lines(trace, module, address) ||
	    json_array_size(trace->frames))
		return;
	char name[PATH_MAX];
	snprintf(name, sizeof(name), "%s+%#" PRIx64, basename(path), address - start);
	add_frame(trace, (struct frame){ .file = name,
	                                 .function = dwfl_module_addrname(module, address),
	                                 .text = "(build it with -g for lines)" });
}

json_t *places_find(Dwfl *process, char *place)
{
	struct trace trace = { .frames = json_array() };
	for (char *frame; (frame = strsep(&place, PLACE_END_OF_FRAME)) && *frame;) {
		if (frame[0] == PLACE_ADDRESS[0] && !strstr(frame, PLACE_END_OF_FIELD))
			add_host_frame(&trace, process, strtoull(frame + 1, NULL, 16));
		else
			add_kernel_frame(&trace, frame);
	}
	if (!json_array_size(trace.frames) && trace.outermost_hidden.file) {
		trace.takes_any = true;
		add_frame(&trace, trace.outermost_hidden);
	}
	return trace.frames;
}
