/* The subcommands of `tandem`. Each gets its own name as argv[0], answers --help, and returns the exit status. */
#pragma once

int command_run(int argc, char **argv);
int command_sim(int argc, char **argv);
int command_check(int argc, char **argv);
int command_waits(int argc, char **argv);
int command_cc(int argc, char **argv);
int command_info(int argc, char **argv);
int command_selftest(int argc, char **argv);
int command_stress(int argc, char **argv);
int command_bench(int argc, char **argv);
