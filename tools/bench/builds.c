/* Cold builds of programs whose shape could make a build grow faster than its source. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/bench/rows.h"
#include "tools/bench/session.h"
#include "util/folder.h"

#define LINE_BYTES 128

/* `line` is a format for the numbers from 1 to `count`, each with the one before it. `end` is one for the count. */
static char *repeat(const struct session *session, const char *start, const char *line, size_t count, const char *end)
{
	char *text = session_allocate(session, (count + 2) * (strlen(line) + LINE_BYTES));
	char *at = stpcpy(text, start);
	for (size_t i = 1; i <= count; i++)
		at += sprintf(at, line, i, i - 1);
	sprintf(at, end, count);
	return text;
}

/* A new comment keeps the cache from finding it. */
static bool time_build(const struct session *session, const char *source, const char *options, size_t count)
{
	char *unseen = session_allocate(session, strlen(source) + LINE_BYTES);
	sprintf(unseen, "%s /* %lu */", source, clock_read_ns(CLOCK_REALTIME));
	uint64_t start = clock_now_ns();
	cl_program program = opencl_build(session->context, session->device, unseen, options);
	trial_record_each(session->trial, start, count);
	free(unseen);
	return program && clReleaseProgram(program) == CL_SUCCESS;
}

static void measure_lines(struct trial *trial, const char *start, const char *line, const char *end)
{
	size_t count = *(const size_t *)trial->parameter;
	struct session session = session_open(trial, NULL, NULL, NULL);
	char *source = repeat(&session, start, line, count, end);
	while (trial_next_round(trial))
		if (!time_build(&session, source, NULL, count))
			trial_fail(trial, "the kernel did not build");
	free(source);
}

void measure_loops_with_barriers(struct trial *trial)
{
	measure_lines(trial, "kernel void k(global int *p, local int *l) { int t = get_local_id(0);\n",
	              "for (int s = p[%zu]; s > 0; s >>= 1) {"
	              "  if (t < s) l[t] += l[t + s]; barrier(CLK_LOCAL_MEM_FENCE); }\n",
	              "p[t] = l[%zu]; }");
}

void measure_levels_of_calls(struct trial *trial)
{
	measure_lines(trial, "int f0(int x) { return x * get_global_id(0); }\n",
	              "int f%1$zu(int x) { return f%2$zu(x * 3 + %1$zu) ^ x; }\n",
	              "kernel void k(global int *p, int x) { p[get_global_id(0)] = f%zu(x); }");
}

/* What fails here shows in the build. */
static void make_headers(const char *top, size_t count)
{
	for (size_t i = 1; i <= count; i++) {
		char path[PATH_MAX + LINE_BYTES];
		int length = snprintf(path, sizeof(path), "%s/%zu", top, i);
		mkdir(path, S_IRWXU);
		snprintf(path + length, sizeof(path) - length, "/%zu.h", i);
		mknod(path, S_IFREG | S_IRUSR, 0);
	}
}

void measure_header_folders(struct trial *trial)
{
	size_t count = *(const size_t *)trial->parameter;
	struct session session = session_open(trial, NULL, NULL, NULL);
	char *source = repeat(&session, "", "#include <%zu.h>\n", count, "kernel void k%zu(void) {}");
	char *options = repeat(&session, "", "-I%zu ", count, "");
	char home[PATH_MAX];
	if (!getcwd(home, sizeof(home)))
		trial_fail(trial, "cannot find the current folder: %s", strerror(errno));
	while (trial_next_round(trial)) {
		char folder[PATH_MAX];
		trial_make_folder(trial, folder);
		make_headers(folder, count);
		bool built = !chdir(folder) && time_build(&session, source, options, count) && !chdir(home);
		folder_remove(folder);
		if (!built)
			trial_fail(trial, "the kernel did not build");
	}
	free(source);
	free(options);
}
