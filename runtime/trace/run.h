/* Which run a process belongs to, so that the programs of one script add to a timeline and a new run replaces it. */
#pragma once

#define RUN_NAME_BYTES 48

/* The run is named after the outermost process that was started with this value of the variable and led to this one. */
void run_name(const char *variable, const char *value, char name[RUN_NAME_BYTES]);
