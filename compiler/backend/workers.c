#include "compiler/backend/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "compiler/driver/limits.h"
#include "compiler/ir/scratch.h"
#include "compiler/shared/memory_file.h"

#define EXIT_WORK_FAILED 2
#define MAX_WORKERS (MAX_WATCHED - 1) /* the linker is waiting */

struct worker {
	pid_t process; /* 0 once it has ended */
	int result;
};

static unsigned usable_cores(void)
{
	cpu_set_t cores;
	return sched_getaffinity(0, sizeof(cores), &cores) ? MAX_WORKERS : MIN(CPU_COUNT(&cores), MAX_WORKERS);
}

static struct worker start_worker(unsigned index, work_fn *work, void *context)
{
	struct worker worker = { .result = must_succeed(memory_file_create((struct blob){ 0 })) };
	worker.process = limits_fork();
	if (worker.process)
		return worker;
	struct blob result;
	if (!work(index, context, &result))
		_exit(EXIT_WORK_FAILED);
	must_succeed(blob_write_fd(worker.result, result));
	_exit(EXIT_SUCCESS);
}

static noreturn void end_like(const siginfo_t *end)
{
	limits_end_children();
	if (end->si_code != CLD_EXITED) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }); /* the worker's is the one to keep */
		raise(end->si_status);
	}
	_exit(end->si_status);
}

/* A tool that has ended is left to its owner, by choosing the oldest worker instead. */
static struct worker *next_to_end(struct worker *workers, unsigned count)
{
	siginfo_t end = { 0 };
	TEMP_FAILURE_RETRY(waitid(P_ALL, 0, &end, WEXITED | WNOWAIT));
	struct worker *chosen = NULL;
	for (struct worker *worker = workers; worker < workers + count; worker++)
		if (worker->process && (!chosen || worker->process == end.si_pid))
			chosen = worker;
	return chosen;
}

static bool finish_worker(struct worker *worker, struct blob *result)
{
	siginfo_t end = limits_wait_for(worker->process);
	worker->process = 0;
	if (end.si_code != CLD_EXITED || (end.si_status != EXIT_SUCCESS && end.si_status != EXIT_WORK_FAILED))
		end_like(&end);
	must_succeed(memory_file_read(worker->result, result));
	close(worker->result);
	return end.si_status == EXIT_SUCCESS;
}

bool run_workers(unsigned count, work_fn *work, void *context, struct blob *results)
{
	fcntl(STDERR_FILENO, F_SETFL, O_APPEND); /* or they could write over each other's messages */
	struct worker *workers = scratch_new(struct worker, count);
	unsigned cores = usable_cores(), started = 0;
	bool succeeded = true;
	for (unsigned running = 0;; running--) {
		for (; succeeded && started < count && running < cores; started++) {
			if (started == count - 1) {
				succeeded = work(started, context, &results[started]);
			} else {
				workers[started] = start_worker(started, work, context);
				running++;
			}
		}
		struct worker *ending = running ? next_to_end(workers, started) : NULL;
		if (!ending)
			return succeeded;
		succeeded &= finish_worker(ending, &results[ending - workers]);
	}
}
