/* Running a program on files in memory. Nothing touches the disk, and nothing depends on how the calling process
 * treats signals, children or its standard streams. Each int is a file descriptor or 0, or else a negative errno. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "util/blob.h"

int memory_file_create(struct blob contents);
int memory_file_read(int file, struct blob *contents);

/* The program gets files[i] as its descriptor i and no others, default signal handling and an empty environment. */
int child_start(const char *const *arguments, const int *files, int file_count, pid_t *process);

/* Waits for the end. False if the status is lost, because the application ignores SIGCHLD or reaps children itself. */
bool child_wait(pid_t process, int *wait_status);
