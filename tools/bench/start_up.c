/* What a new process pays before its first result. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/bench/first_result.h"
#include "tools/bench/rows.h"
#include "util/clock.h"
#include "util/prefix.h"

#define KNOWN_NUMBER 12345
#define KNOWN_STARTS_PER_ROUND 3

struct start {
	double ns, resident_bytes;
};

static struct start start_program(struct trial *trial, uint32_t number)
{
	char program[PATH_MAX], number_text[16];
	int output[2];
	if (!prefix_path(PREFIX_FIRST_RESULT, program) || pipe2(output, O_CLOEXEC))
		trial_fail(trial, "cannot start %s", PREFIX_FIRST_RESULT);
	snprintf(number_text, sizeof(number_text), "%u", number);
	char *arguments[] = { program, trial->device_type == CL_DEVICE_TYPE_GPU ? "gpu" : "cpu", number_text, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);

	pid_t pid;
	uint64_t start_ns = clock_now_ns();
	if (posix_spawn(&pid, program, &actions, NULL, arguments, environ))
		trial_fail(trial, "cannot start %s", PREFIX_FIRST_RESULT);
	close(output[1]);
	struct first_result result;
	if (read(output[0], &result, sizeof(result)) != sizeof(result))
		trial_fail(trial, "the program failed or gave a wrong result");
	waitpid(pid, NULL, 0);
	close(output[0]);
	posix_spawn_file_actions_destroy(&actions);
	return (struct start){ (double)(result.ready_ns - start_ns), (double)result.resident_bytes };
}

void measure_start_with_new_source(struct trial *trial)
{
	while (trial_next_round(trial)) {
		uint32_t unseen_number = (uint32_t)clock_read_ns(CLOCK_REALTIME);
		trial_record(trial, start_program(trial, unseen_number).ns);
	}
}

void measure_start_with_known_source(struct trial *trial)
{
	start_program(trial, KNOWN_NUMBER);
	while (trial_next_round(trial))
		for (int i = 0; i < KNOWN_STARTS_PER_ROUND; i++)
			trial_record(trial, start_program(trial, KNOWN_NUMBER).ns);
}

void measure_idle_memory(struct trial *trial)
{
	start_program(trial, KNOWN_NUMBER);
	while (trial_next_round(trial))
		trial_record(trial, start_program(trial, KNOWN_NUMBER).resident_bytes);
}
