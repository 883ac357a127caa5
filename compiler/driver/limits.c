/* A timer's signal looks at this process and its children. Unlike an rlimit, that adds them up, knows the cause, counts
 * only memory that is in use, and notices a tool that waits for ever, as for a header that is a pipe. */
#include "compiler/driver/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_SECONDS 300
#define DEFAULT_MEGABYTES 4096
#define LOOKS_PER_SECOND 20
#define MICROSECONDS_PER_SECOND 1000000
/* LLVM's passes recurse along chains of values, even those of a program that clang parsed without recursion. Linux
 * leaves at least 128 MB free below the stack. */
#define OWN_STACK_BYTES (120 << 20)

/* Fields of /proc/PID/stat, counted as in proc(5). */
enum {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_FIRST_TIME = 14, /* user and system time, of the process and of the children that it waited for */
	STAT_LAST_TIME = 17,
	STAT_RESIDENT_PAGES = 24,
};

struct usage {
	uint64_t parent, ticks, pages;
	bool asleep;
};

static struct {
	uint64_t ticks_per_second, page_bytes;
	uint64_t seconds, megabytes;
	const char *too_long, *too_large;
	struct rlimit users_stack;
} limits;

static volatile struct child {
	pid_t process; /* set last; 0 if the place is free */
	char stat_path[sizeof("/proc/2147483647/stat")];
	uint64_t shared_pages; /* of a copy of this process */
	bool is_tool;
	int files[2];
} children[MAX_WATCHED];

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared
#define for_each_child(name) for (volatile struct child *name = children; name < children + MAX_WATCHED; name++)

void end_with_parent(pid_t parent)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	pid_t actual = getppid(); /* 0 if it is outside our namespace */
	if (actual && actual != parent)
		_exit(EXIT_FAILURE);
}

/* All zero if there is no such process. */
static struct usage read_usage(const char *path)
{
	struct usage usage = { 0 };
	char line[1024] = "";
	int file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return usage;
	const char *at = read(file, line, sizeof(line) - 1) > 0 ? strrchr(line, ')') : NULL;
	close(file);
	for (int field = STAT_STATE; at && (at = strchr(at, ' ')); field++) {
		uint64_t value = strtoull(++at, NULL, 10);
		if (field == STAT_STATE)
			usage.asleep = *at == 'S';
		else if (field == STAT_PARENT)
			usage.parent = value;
		else if (field >= STAT_FIRST_TIME && field <= STAT_LAST_TIME)
			usage.ticks += value;
		else if (field == STAT_RESIDENT_PAGES)
			usage.pages = value;
	}
	return usage;
}

void limits_end_children(void)
{
	for_each_child (child)
		if (child->process && !kill(child->process, SIGKILL))
			limits_wait_for(child->process);
}

void end_build(int exit_status)
{
	limits_end_children();
	_exit(exit_status);
}

static noreturn void stop_build(const char *message)
{
	limits_end_children();
	blob_write_fd(STDERR_FILENO, (struct blob){ (void *)message, strlen(message) });
	_exit(EXIT_GAVE_UP);
}

/* Neither a stopped process nor one that waits for a core is asleep or gains ticks, so that time does not count. */
static void check_usage(int signal)
{
	(void)signal;
	static uint64_t idle_looks, earlier_ticks;
	int saved_errno = errno;
	struct usage own = read_usage("/proc/self/stat");
	uint64_t ticks = own.ticks, bytes = own.pages * limits.page_bytes;
	for_each_child (child) {
		struct usage its = child->process ? read_usage((const char *)child->stat_path) : (struct usage){ 0 };
		if (its.parent != (uint64_t)getpid())
			continue;
		ticks += its.ticks;
		bytes += (its.pages - MIN(its.pages, child->shared_pages)) * limits.page_bytes;
		if (!child->is_tool)
			continue;
		idle_looks += its.asleep && its.ticks == earlier_ticks;
		earlier_ticks = its.ticks;
		struct stat status;
		for (size_t i = 0; i < ARRAY_SIZE(child->files); i++)
			bytes += fstat(child->files[i], &status) ? 0 : status.st_size;
	}
	if (bytes >> 20 >= limits.megabytes)
		stop_build(limits.too_large);
	if (ticks / limits.ticks_per_second + idle_looks / LOOKS_PER_SECOND >= limits.seconds)
		stop_build(limits.too_long);
	errno = saved_errno;
}

static uint64_t parse_limit(const char *variable, const char *text, uint64_t otherwise)
{
	char *end;
	long long value = strtoll(text, &end, 10);
	if (*text && (*end || value <= 0))
		give_up("%s is '%s', which is not a whole number above 0", variable, text);
	return *text ? (uint64_t)value : otherwise;
}

/* Returns the limit as it was. */
static struct rlimit raise_limit(int resource, rlim_t wanted)
{
	struct rlimit before = { 0 };
	if (!getrlimit(resource, &before) && before.rlim_cur < wanted)
		setrlimit(resource, &(struct rlimit){ MIN(wanted, before.rlim_max), before.rlim_max });
	return before;
}

void limits_start(const char *seconds, const char *megabytes)
{
	/* Our files are in memory, and as many as the headers. The application chose its soft limits for its own. */
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	raise_limit(RLIMIT_FSIZE, RLIM_INFINITY);
	raise_limit(RLIMIT_NOFILE, RLIM_INFINITY);
	limits.users_stack = raise_limit(RLIMIT_STACK, OWN_STACK_BYTES);

	limits.ticks_per_second = sysconf(_SC_CLK_TCK);
	limits.page_bytes = sysconf(_SC_PAGESIZE);
	limits.seconds = parse_limit(SECONDS_VARIABLE, seconds, DEFAULT_SECONDS);
	limits.megabytes = parse_limit(MEGABYTES_VARIABLE, megabytes, DEFAULT_MEGABYTES);
	limits.too_long = text_format("error: the build passed its time limit of %lu seconds; %s sets another\n",
	                              limits.seconds, SECONDS_VARIABLE);
	limits.too_large = text_format("error: the build passed its memory limit of %lu MB; %s sets another\n",
	                               limits.megabytes, MEGABYTES_VARIABLE);

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = check_usage, .sa_flags = SA_RESTART }, NULL);
	struct timeval period = { .tv_usec = MICROSECONDS_PER_SECOND / LOOKS_PER_SECOND };
	setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
}

static volatile struct child *find_child(pid_t process)
{
	for_each_child (child)
		if (child->process == process)
			return child;
	abort();
}

pid_t fork_for_this_build(void)
{
	pid_t parent = getpid(), process = fork();
	if (process < 0)
		give_up("cannot start a process: %s", strerror(errno));
	if (process)
		return process;
	end_with_parent(parent);
	for_each_child (child)
		child->process = 0;
	return 0;
}

pid_t limits_fork(void)
{
	pid_t process = fork_for_this_build();
	if (!process)
		return 0;
	volatile struct child *child = find_child(0);
	snprintf((char *)child->stat_path, sizeof(child->stat_path), "/proc/%d/stat", process);
	child->shared_pages = read_usage("/proc/self/stat").pages;
	child->is_tool = false;
	child->process = process;
	return process;
}

void limits_watch_tool(pid_t process, int output, int messages)
{
	volatile struct child *child = find_child(process);
	child->files[0] = output;
	child->files[1] = messages;
	child->shared_pages = 0;
	child->is_tool = true;
}

/* It is reaped only once it is no longer watched, so that its id cannot be another's meanwhile. */
siginfo_t limits_wait_for(pid_t process)
{
	siginfo_t end = { 0 };
	TEMP_FAILURE_RETRY(waitid(P_PID, process, &end, WEXITED | WNOWAIT));
	find_child(process)->process = 0;
	waitpid(process, NULL, 0);
	return end;
}

void limits_restore_for_tool(void)
{
	/* Clang's time grows with the square of the nesting, so more stack would only put off the refusal. */
	setrlimit(RLIMIT_STACK, &limits.users_stack);
	/* A program can overflow that stack, and should not leave a core file for it. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
}

void give_up_on_file(int error)
{
	if (error == -EFBIG)
		end_build(EXIT_FILE_TOO_LARGE);
	give_up("cannot use a file in memory: %s", strerror(-error));
}

int must_succeed(int result)
{
	if (result < 0)
		give_up_on_file(result);
	return result;
}
