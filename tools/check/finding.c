#include "tools/check/finding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check/protocol.h"
#include "tools/check/places.h"
#include "tools/cli/cli.h"
#include "util/blob.h"

static json_t *add_part(json_t *finding, const char *list, const char *text)
{
	json_t *part = json_pack("{s:o, s:[]}", "what", cli_json_text(text), "frames");
	json_array_append_new(json_object_get(finding, list), part);
	return part;
}

json_t *finding_read(char *message, size_t bytes, pid_t process)
{
	json_t *finding = json_pack("{s:s, s:o, s:s, s:[], s:[], s:[], s:s, s:i}", "severity",
	                            message[0] == TAG_WARNING ? "warning" : "error", "rule", cli_json_text(message + 1),
	                            "summary", "", "accesses", "notes", "memory", "cure", "", "process", (int)process);
	Dwfl *files = places_open(process);
	json_t *part = NULL;
	for (char *field = message, *next; field < message + bytes; field = next) {
		next = strchr(field, '\0') + 1;
		if (*field == TAG_SUMMARY || *field == TAG_CURE)
			json_object_set_new(finding, *field == TAG_CURE ? "cure" : "summary", cli_json_text(field + 1));
		else if (*field == TAG_ACCESS || *field == TAG_NOTE || *field == TAG_MEMORY)
			part = add_part(finding,
			                *field == TAG_ACCESS ? "accesses"
			                : *field == TAG_NOTE ? "notes"
			                                     : "memory",
			                field + 1);
		else if (*field == TAG_PLACE)
			json_object_set_new(part, "frames", places_find(files, field + 1));
	}
	dwfl_end(files);
	return finding;
}

static const char *text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

static char *place_of(const json_t *access)
{
	const json_t *frame = json_array_get(json_object_get(access, "frames"), 0);
	char *place;
	return asprintf(&place, "%s:%lld:%s", text_at(frame, "file"),
	                json_integer_value(json_object_get(frame, "line")), text_at(frame, "text")) < 0
	               ? NULL
	               : place;
}

char *finding_key(const json_t *finding)
{
	const json_t *accesses = json_object_get(finding, "accesses");
	char *first = place_of(json_array_get(accesses, 0)), *second = place_of(json_array_get(accesses, 1)),
	     *key = NULL;
	bool is_pair = json_array_size(accesses) == 2 && strcmp(text_at(finding, "rule"), "hang") != 0;
	bool is_in_order = first && second && strcmp(first, second) < 0;
	if (first && second &&
	    asprintf(&key, "%s\n%s\n%s", is_pair ? "" : text_at(finding, "rule"), is_in_order ? first : second,
	             is_in_order ? second : first) < 0)
		key = NULL;
	free(first);
	free(second);
	return key;
}

bool finding_is_intended(const json_t *finding)
{
	const json_t *store = json_array_get(json_object_get(finding, "accesses"), 0);
	const char *inside = text_at(json_array_get(json_object_get(store, "frames"), 0), "inside");
	return !strcmp(text_at(finding, "rule"), "seq-cst") && !strncmp(inside, "tandem_", strlen("tandem_"));
}

/* The program's text must not steer the terminal. */
static void put_text(FILE *out, const char *text)
{
	for (; *text; text++)
		fputc((unsigned char)*text >= ' ' && *text != '\x7f' ? *text : *text == '\t' ? ' ' : '?', out);
}

static void print_frame(FILE *out, const json_t *frame, bool is_caller)
{
	fputs(is_caller ? "        from " : "        ", out);
	put_text(out, text_at(frame, "file"));
	if (json_integer_value(json_object_get(frame, "line")))
		fprintf(out, ":%lld", json_integer_value(json_object_get(frame, "line")));
	fputs(" in ", out);
	put_text(out, text_at(frame, "function"));
	if (json_object_get(frame, "inside")) {
		fputs(", inside ", out);
		put_text(out, text_at(frame, "inside"));
	}
	fputs(*text_at(frame, "text") ? ":  " : "", out);
	put_text(out, text_at(frame, "text"));
	fputc('\n', out);
}

static void print_parts(FILE *out, const json_t *parts, const char *label)
{
	size_t i, depth;
	const json_t *part, *frame;
	json_array_foreach(parts, i, part)
	{
		fprintf(out, "    %s", label);
		put_text(out, text_at(part, "what"));
		fputc('\n', out);
		json_array_foreach(json_object_get(part, "frames"), depth, frame) print_frame(out, frame, depth > 0);
	}
}

/* At one stroke, so that it does not mix with the program's own output. */
void finding_print(const json_t *finding)
{
	struct blob text = { 0 };
	FILE *memory = open_memstream((char **)&text.data, &text.size), *out = memory ? memory : stderr;
	fprintf(out, "tandem check: %s [%s]: ", text_at(finding, "severity"), text_at(finding, "rule"));
	put_text(out, text_at(finding, "summary"));
	fputc('\n', out);
	print_parts(out, json_object_get(finding, "accesses"), "");
	print_parts(out, json_object_get(finding, "notes"), "");
	print_parts(out, json_object_get(finding, "memory"), "memory: ");
	fprintf(out, "    cure: %s\n", text_at(finding, "cure"));
	if (memory && !fclose(memory))
		blob_write_fd(STDERR_FILENO, text);
	free(text.data);
}
