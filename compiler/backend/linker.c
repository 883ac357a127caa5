/* Runs lld. Starting it takes longer than linking, so it starts early, and waits for its input at a pipe. */
#include <ar.h>
#include <string.h>
#include <unistd.h>

#include "compiler/backend/backend.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/tool.h"
#include "util/config.h"
#include "util/prefix.h"

static struct tool lld;
static int input;

void start_linker(const struct build *build)
{
	if (lld.process)
		return;
	tool_init(&lld, text_prefix_path_or(PREFIX_LLD, TANDEM_LLD), (struct blob){ 0 });
	input = tool_input_from_pipe(&lld);
	TEXT_LIST_ADD(&lld.arguments, "-shared", "--threads=1", "--whole-archive", TOOL_INPUT_PATH,
	              "--no-whole-archive", "-o", "-");
	text_list_add_all(&lld.arguments, build->target->linker_arguments);
	if (build->target->native_library) {
		const char *library = text_data_path(build->target->native_library);
		text_list_add(&lld.arguments, library);
		depend_on_file(library);
	}
	tool_start(&lld);
}

/* If lld has ended, its exit tells why. */
static void send(const void *data, size_t size)
{
	blob_write_fd(input, (struct blob){ (void *)data, size });
}

static void send_archive(const struct blob *objects, unsigned count)
{
	send(ARMAG, SARMAG);
	for (unsigned i = 0; i < count; i++) {
		send(text_format("%-48s%-10zu" ARFMAG, "program/", objects[i].size), sizeof(struct ar_hdr));
		send(objects[i].data, objects[i].size);
		send("\n", objects[i].size % 2);
	}
	close(input);
}

bool link_objects(const struct blob *objects, unsigned count, struct blob *code_object)
{
	send_archive(objects, count);
	bool linked = tool_finish(&lld);
	*code_object = tool_read(&lld, STDOUT_FILENO);
	log_messages(tool_read(&lld, STDERR_FILENO));
	tool_close(&lld);
	return linked && (seal_code_object(*code_object) || report_error("the linker dropped the checksum's note"));
}
