#include "tools/stress/scenarios/list.h"

#include "util/macros.h"

/* Those that can take the device down come last. */
const struct scenario scenarios[] = {
	{ "spin-flags", "Host and kernel take turns, with varied polls and loop bodies", stress_spin_flags,
	  NEED_SVM_ATOMICS },
	{ "channels", "Channels of every kind lose, repeat and reorder nothing", stress_channels, NEED_SVM_ATOMICS },
	{ "atomics", "Every atomic operation is exact while the host contends", stress_atomics, NEED_SVM_ATOMICS },
	{ "message-passing", "Litmus test: who sees the flag sees the data", stress_message_passing, NEED_SVM_ATOMICS },
	{ "store-buffering", "Litmus test: two sides do not both miss the other's store", stress_store_buffering,
	  NEED_SVM_ATOMICS | NEED_SEQ_CST },
	{ "load-buffering", "Litmus test: two sides do not both see a later store", stress_load_buffering,
	  NEED_SVM_ATOMICS },
	{ "coherence", "Litmus test: one location never goes back in time", stress_coherence, NEED_SVM_ATOMICS },
	{ "producers", "Many threads enqueue on one in-order queue", stress_producers, 0 },
	{ "hsa-producers", "Many threads write packets into one small HSA queue", stress_hsa_producers, NEED_TANDEM },
	{ "event-graphs", "Random graphs of commands on out-of-order queues", stress_event_graphs, NEED_OUT_OF_ORDER },
	{ "rectangles", "Rectangle reads, writes and copies against a model", stress_rectangles, 0 },
	{ "churn", "Queues, events, memory and programs come and go", stress_churn, 0 },
	{ "hsa-churn", "HSA queues, signals and memory come and go", stress_hsa_churn, NEED_TANDEM },
	{ "event-wakes", "Threads that sleep on events are all woken", stress_event_wakes, 0 },
	{ "signal-wakes", "A running kernel wakes a sleeping thread", stress_signal_wakes,
	  NEED_TANDEM | NEED_SVM_ATOMICS },
	{ "idle", "Blocked threads and open queues use no processor time", stress_idle, 0 },
	{ "fork", "Forking with commands in flight harms nobody", stress_fork, 0 },
	{ "kill", "A process is killed with commands in flight", stress_kill, 0 },
	{ "exit", "A process exits with commands in flight", stress_exit, 0 },
	{ "kill-spinning", "A process is killed while its kernel spins", stress_kill_spinning,
	  NEED_SVM_ATOMICS | NEED_LEAVE_TO_RESET },
	{ "exit-spinning", "A process exits while its kernel spins", stress_exit_spinning,
	  NEED_SVM_ATOMICS | NEED_LEAVE_TO_RESET },
	{ "hung-kernel", "The watchdog stops an endless kernel, and the device goes on", stress_hung_kernel,
	  NEED_TANDEM | NEED_STOPPABLE_KERNELS | NEED_LEAVE_TO_RESET },
	{ "faulting-kernel", "A wild pointer or a trap fails the event, not the process", stress_faulting_kernel,
	  NEED_TANDEM | NEED_LEAVE_TO_RESET },
};
const size_t scenario_count = ARRAY_SIZE(scenarios);
_Static_assert(ARRAY_SIZE(scenarios) <= MAX_SCENARIOS, "raise MAX_SCENARIOS");
