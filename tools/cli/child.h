/* Child processes that do a part of a command's work. */
#pragma once

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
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

/* Zeroed memory that children share. NULL if there is none. */
static inline void *map_shared(size_t bytes)
{
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	return memory == MAP_FAILED ? NULL : memory;
}
