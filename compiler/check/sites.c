/* The table of sites, with the places that reports quote. */
#include <llvm-c/DebugInfo.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "compiler/check/check.h"
#include "compiler/check/pass.h"

#define SOURCES_METADATA "tandem.check.sources"
#define TABLE_VARIABLE "check.program"
#define MAX_QUOTED_BYTES 200
#define SUBPROGRAM_NAME 2 /* an operand of a DISubprogram */

enum {
	SOURCE_FOLDER,
	SOURCE_NAME,
	SOURCE_TEXT,
	SOURCE_FIELDS
};

static struct {
	FILE *sites, *text;
	struct blob site_bytes, text_bytes;
	uint32_t count;
	struct map lines_by_file;
} table;

void check_keep_source(LLVMModuleRef module, struct blob source, const char *name, struct blob text)
{
	/* After a #line, the numbers in reports are not those of this text. */
	if (text.size && memmem(text.data, text.size, "#line ", strlen("#line ")))
		text.size = 0;
	LLVMContextRef context = LLVMGetModuleContext(module);
	const char *folder = check_folder_of(source);
	LLVMMetadataRef fields[SOURCE_FIELDS] = {
		LLVMMDStringInContext2(context, folder, strlen(folder)),
		LLVMMDStringInContext2(context, name, strlen(name)),
		LLVMMDStringInContext2(context, text.data, text.size),
	};
	LLVMAddNamedMetadataOperand(module, SOURCES_METADATA,
	                            LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, fields, SOURCE_FIELDS)));
}

void check_undo(LLVMModuleRef module, bool keeps_lines)
{
	if (!keeps_lines && LLVMGetNamedMetadataNumOperands(module, SOURCES_METADATA))
		LLVMStripModuleDebugInfo(module);
	LLVMValueRef note = LLVMGetNamedFunction(module, NOTE_FUNCTION);
	while (note && LLVMGetFirstUse(note))
		LLVMInstructionEraseFromParent(LLVMGetUser(LLVMGetFirstUse(note)));
}

static const char *string_operand(LLVMValueRef node, unsigned index)
{
	unsigned length = 0;
	LLVMValueRef operand = LLVMGetOperand(node, index);
	const char *text = operand ? LLVMGetMDString(operand, &length) : "";
	return text_format("%.*s", (int)length, text);
}

static const char *file_field(const char *(*get)(LLVMMetadataRef, unsigned *), LLVMMetadataRef file)
{
	unsigned length;
	const char *text = get(file, &length);
	return text_format("%.*s", (int)length, text);
}

static const struct text_list *lines_of(LLVMMetadataRef file)
{
	struct text_list *lines = map_get(&table.lines_by_file, file);
	if (lines)
		return lines;
	map_set(&table.lines_by_file, file, lines = scratch_new(struct text_list, 1));
	unsigned count = LLVMGetNamedMetadataNumOperands(unit.module, SOURCES_METADATA);
	LLVMValueRef *sources = scratch_new(LLVMValueRef, count);
	LLVMGetNamedMetadataOperands(unit.module, SOURCES_METADATA, sources);
	for (unsigned i = 0; i < count && !lines->count; i++) {
		if (strcmp(string_operand(sources[i], SOURCE_FOLDER), file_field(LLVMDIFileGetDirectory, file)) != 0 ||
		    strcmp(string_operand(sources[i], SOURCE_NAME), file_field(LLVMDIFileGetFilename, file)) != 0)
			continue;
		for (const char *line = string_operand(sources[i], SOURCE_TEXT); *line;) {
			text_list_add(lines, line);
			line += strcspn(line, "\r\n");
			line += text_starts_with(line, "\r\n") ? 2 : *line != '\0';
		}
	}
	return lines;
}

static const char *function_name(LLVMMetadataRef scope)
{
	/* A block's second operand is the scope around it. */
	while (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind)
		scope = LLVMValueAsMetadata(LLVMGetOperand(LLVMMetadataAsValue(unit.context, scope), 1));
	return string_operand(LLVMMetadataAsValue(unit.context, scope), SUBPROGRAM_NAME);
}

static void write_frame(LLVMMetadataRef location)
{
	LLVMMetadataRef scope = LLVMDILocationGetScope(location), file = LLVMDIScopeGetFile(scope);
	const char *function = function_name(scope);
	if (!file)
		return;
	unsigned line = LLVMDILocationGetLine(location);
	const struct text_list *lines = lines_of(file);
	const char *text = line && line <= lines->count ? lines->items[line - 1] : "";
	text += strspn(text, " \t");
	int length = MIN(strcspn(text, "\r\n" PLACE_END_OF_FIELD PLACE_END_OF_FRAME), MAX_QUOTED_BYTES);
	fprintf(table.text,
	        "%s" PLACE_END_OF_FIELD "%u" PLACE_END_OF_FIELD "%s" PLACE_END_OF_FIELD "%.*s" PLACE_END_OF_FRAME,
	        file_field(LLVMDIFileGetFilename, file), line, function, length, text);
}

static void open_table(void)
{
	if (table.sites)
		return;
	table.sites = must_have(open_memstream((char **)&table.site_bytes.data, &table.site_bytes.size));
	table.text = must_have(open_memstream((char **)&table.text_bytes.data, &table.text_bytes.size));
	fwrite(&(struct check_program){ 0 }, sizeof(struct check_program), 1, table.sites);
	fwrite(&(struct check_site){ 0 }, sizeof(struct check_site), 1, table.sites);
	fputc('\0', table.text);
	table.count = 1;
}

uint32_t site_add(LLVMValueRef instruction, struct site site)
{
	open_table();
	site.fields.place = ftell(table.text);
	for (LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction); at; at = LLVMDILocationGetInlinedAt(at))
		write_frame(at);
	fputc('\0', table.text);
	site.fields.origin_name = ftell(table.text);
	fprintf(table.text, "%s%c", site.origin_name ? site.origin_name : "", '\0');
	fwrite(&site.fields, sizeof(site.fields), 1, table.sites);
	return table.count++;
}

void sites_finish(void)
{
	open_table();
	must_have(fclose(table.text) ? NULL : table.text_bytes.data);
	fwrite(table.text_bytes.data, 1, table.text_bytes.size, table.sites);
	struct check_program *program = must_have(fclose(table.sites) ? NULL : table.site_bytes.data);
	program->site_count = table.count;
	program->text_bytes = table.text_bytes.size;
	program->hash = XXH3_64bits(program, table.site_bytes.size);
}

LLVMValueRef sites_table(void)
{
	LLVMValueRef variable = LLVMGetNamedGlobal(unit.module, TABLE_VARIABLE);
	if (variable)
		return variable;
	LLVMValueRef bytes =
	        LLVMConstStringInContext2(unit.context, table.site_bytes.data, table.site_bytes.size, true);
	variable = LLVMAddGlobal(unit.module, LLVMTypeOf(bytes), TABLE_VARIABLE);
	LLVMSetInitializer(variable, bytes);
	LLVMSetGlobalConstant(variable, true);
	LLVMSetLinkage(variable, LLVMPrivateLinkage);
	LLVMSetAlignment(variable, alignof(struct check_program));
	return variable;
}
