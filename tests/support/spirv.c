#include "tests/support/spirv.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/test.h"

#define FILE_TEMPLATE "/tmp/tandem-spirv-XXXXXX"

struct blob test_spirv(const char *text, const char *options)
{
	char input[] = FILE_TEMPLATE, output[] = FILE_TEMPLATE;
	close(mkstemp(input));
	close(mkstemp(output));
	assert_int_equal(blob_replace_file(input, (struct blob){ (void *)text, strlen(text) }), 0);
	static struct process process;
	process_run(&process, COMMAND("tests/to_spirv", input, output, options));
	struct blob module;
	int error = blob_read_file(output, &module);
	unlink(input);
	unlink(output);
	assert_exit_status(&process, 0);
	assert_int_equal(error, 0);
	return module;
}
