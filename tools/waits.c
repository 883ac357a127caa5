/* tandem waits: asks running programs what they are waiting for. util/inquiry_file.h has the protocol. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "tools/cli/cli.h"
#include "tools/cli/commands.h"
#include "util/blob.h"
#include "util/inquiry_file.h"

#define PATIENCE_S 5
#define LOCK_RETRY_NS (10 * NS_PER_MS)
#define FILE_LINK "/memfd:" INQUIRY_FILE_NAME " (deleted)"

static const char usage[] = "Usage: tandem waits [PID...]\n"
                            "\n"
                            "Shows what the threads and queues of a running program are waiting for.\n"
                            "The program needs no preparation, and goes on undisturbed.\n"
                            "Without a PID it asks all of your programs that use Tandem.\n"
                            "\n"
                            "Examples:\n"
                            "  tandem waits\n"
                            "  tandem waits $(pidof my_program)\n";

/* The text is another program's, and must not steer the terminal. */
static void print_plainly(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		putchar(text[i] != '\n' && iscntrl((unsigned char)text[i]) ? '?' : text[i]);
}

static void print_heading(uint64_t pid)
{
	char path[PATH_MAX];
	snprintf(path, sizeof(path), "/proc/%lu/comm", pid);
	struct blob name = { 0 };
	printf("Process %lu (", pid);
	if (!blob_read_file(path, &name))
		print_plainly(name.data, strcspn(name.data, "\n"));
	puts("):");
	free(name.data);
}

static bool take_turn(int fd, uint64_t deadline_ns)
{
	while (flock(fd, LOCK_EX | LOCK_NB)) {
		if (clock_now_ns() > deadline_ns)
			return false;
		sleep_ns(LOCK_RETRY_NS);
	}
	return true;
}

static bool await_answer(struct inquiry_file *file, uint64_t deadline_ns)
{
	file->text[0] = '\0';
	uint32_t question = atomic_fetch_add(&file->asked, 1) + 1;
	inquiry_wake(&file->asked);
	for (uint32_t seen; (seen = atomic_load(&file->answered)) != question;) {
		if (clock_now_ns() > deadline_ns)
			return false;
		inquiry_sleep(&file->answered, seen, deadline_ns);
	}
	return true;
}

/* The copy is printed after the turn has ended, so that a pager holds up no other asker. */
static bool fetch_answer(int fd, char text[INQUIRY_TEXT_BYTES])
{
	struct stat status;
	if (fstat(fd, &status) || status.st_size != sizeof(struct inquiry_file))
		return false;
	struct inquiry_file *file = mmap(NULL, sizeof(*file), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (file == MAP_FAILED)
		return false;
	uint64_t deadline_ns = deadline_after_ns(PATIENCE_S * NS_PER_S);
	bool has_turn = take_turn(fd, deadline_ns), is_whole = has_turn && await_answer(file, deadline_ns);
	if (has_turn)
		memcpy(text, file->text, strnlen(file->text, INQUIRY_TEXT_BYTES - 1));
	munmap(file, sizeof(*file));
	return is_whole;
}

static int ask(uint64_t pid, const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
	if (fd < 0)
		return cli_error("cannot ask process %lu: %s", pid, strerror(errno));
	char text[INQUIRY_TEXT_BYTES] = "";
	bool is_whole = fetch_answer(fd, text);
	close(fd);
	print_heading(pid);
	print_plainly(text, strlen(text));
	if (strlen(text) == INQUIRY_TEXT_BYTES - 1)
		puts("...\nThe rest is left out.");
	else if (is_whole && !*text)
		puts("It has no queue, and no thread sleeps on a signal.");
	fflush(stdout);
	if (!is_whole)
		return cli_error("process %lu has not answered within %d seconds; is it stopped, as in a debugger?",
		                 pid, PATIENCE_S);
	return EXIT_SUCCESS;
}

static bool is_inquiry_file(const char *path)
{
	char target[sizeof(FILE_LINK) + 1] = "";
	return readlink(path, target, sizeof(target) - 1) > 0 && !strcmp(target, FILE_LINK);
}

/* `pids` is a pattern. Returns how many processes were asked. */
static size_t ask_matching(const char *pids, bool only_own, int *status)
{
	char pattern[PATH_MAX];
	snprintf(pattern, sizeof(pattern), "/proc/%s/fd/*", pids);
	glob_t paths = { 0 };
	glob(pattern, 0, NULL, &paths);
	size_t count = 0;
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		const char *path = paths.gl_pathv[i];
		struct stat link;
		if (!is_inquiry_file(path) || (only_own && (lstat(path, &link) || link.st_uid != geteuid())))
			continue;
		if (count++)
			putchar('\n');
		*status |= ask(strtoull(path + strlen("/proc/"), NULL, 10), path);
	}
	globfree(&paths);
	return count;
}

static int ask_one(uint64_t pid)
{
	char text[PATH_MAX];
	snprintf(text, sizeof(text), "%lu", pid);
	int status = EXIT_SUCCESS;
	if (ask_matching(text, false, &status))
		return status;
	snprintf(text, sizeof(text), "/proc/%lu/fd", pid);
	if (!access(text, R_OK))
		return cli_error("process %lu does not use Tandem, or has made no queue yet", pid);
	if (errno == ENOENT)
		return cli_error("there is no process %lu", pid);
	return cli_error("cannot ask process %lu, which only its own user may: %s", pid, strerror(errno));
}

int command_waits(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, { 0 } };
	int option = cli_next_option(argc, argv, "h", options);
	if (option == 'h') {
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	}
	if (option != -1)
		return EXIT_USAGE;
	int status = EXIT_SUCCESS;
	if (optind == argc && !ask_matching("[0-9]*", true, &status))
		return cli_error("none of your running programs has made a queue on Tandem");
	for (int i = optind; i < argc; i++) {
		uint64_t pid;
		if (!cli_parse_number("PID", argv[i], &pid))
			return EXIT_USAGE;
		status |= ask_one(pid);
	}
	return status;
}
