/* The helpers that all queues share, and the monitor that sends them where a dispatch is stuck.
 *
 * A processor opens its job and starts on the groups at once. If it expects much work it also invites helpers, which
 * join while the job is open and claim groups as it does. One that comes late is not waited for. A helper stays
 * attached to its queue for a moment afterwards, so a stream of dispatches takes no lock and wakes no one.
 *
 * A processor may be wrong about the work, or be caught in a group that waits for another. The monitor looks at the
 * open jobs every few milliseconds and adds helpers, beyond the number of cores if it must. */
#pragma once

#include "runtime/agents/cpu/job.h"

/* For each new queue. Without the monitor a dispatch might never end. */
hsa_status_t crew_start_monitor(void);
void crew_close(void);

/* A dispatch of at most this many groups has them all running in the end. */
uint32_t crew_concurrent_groups(void);

void crew_add_job(struct job *job);
void crew_set_cores(struct job *job, const cpu_set_t *cores);

/* For the job's processor. After crew_close_job() no helper is in the job. */
void crew_open_job(struct job *job);
void crew_invite(struct job *job);
void crew_close_job(struct job *job);

/* Once job->stop is set: interrupts the job's helpers. It may have no effect: repeat it until it has. */
void crew_interrupt(struct job *job);

/* Once the processor has ended. Afterwards no helper knows of the job. */
void crew_remove_job(struct job *job);
