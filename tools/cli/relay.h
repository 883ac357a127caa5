/* Running a command as a child that gets each signal just as if it had been run in our place. */
#pragma once

#include <signal.h>

/* Holds back all signals but those of job control, for relay_run() to pass on. `callers` gets the mask until now. */
void relay_hold_signals(sigset_t *callers);

/* Returns the command's wait status, or -1 with errno set. */
int relay_run(char **command, const sigset_t *callers);

/* Ends this process as the command ended, but leaves no second core file. If it cannot, it returns a shell's status. */
int relay_die_by(int signal_number);
