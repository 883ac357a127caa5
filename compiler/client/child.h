/* Running a program from inside an application, however that treats signals, children or its standard streams. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* The program gets files[i] as its descriptor i and no others, default signal handling and an empty environment.
 * 0 or a negative errno. */
int child_start(const char *const *arguments, const int *files, int file_count, pid_t *process);

/* Waits for the end. False if the status is lost, because the application ignores SIGCHLD or reaps children itself. */
bool child_wait(pid_t process, int *wait_status);
