#pragma once

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

/* fork(), with a child that does not outlive its parent. */
static inline pid_t fork_dependent_child(void)
{
	pid_t parent = getpid(), pid = fork();
	if (pid != 0)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* A parent that was killed before that call sends no signal. */
	if (getppid() != parent)
		_exit(EXIT_FAILURE);
	return 0;
}
