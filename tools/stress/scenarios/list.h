/* Every scenario, in the order of a run. */
#pragma once

#include "tools/rig/scenario.h"

extern const struct scenario scenarios[];
extern const size_t scenario_count;

scenario_fn stress_spin_flags, stress_channels, stress_atomics;
scenario_fn stress_records, stress_descriptors, stress_calls;
scenario_fn stress_close_races, stress_client_kills, stress_service_stops, stress_service_faults;
scenario_fn stress_message_passing, stress_store_buffering, stress_load_buffering, stress_coherence;
scenario_fn stress_producers, stress_event_graphs, stress_rectangles, stress_churn;
scenario_fn stress_event_wakes, stress_signal_wakes, stress_idle;
scenario_fn stress_hsa_producers, stress_hsa_churn;
scenario_fn stress_fork, stress_kill, stress_exit, stress_kill_spinning, stress_exit_spinning;
scenario_fn stress_hung_kernel, stress_faulting_kernel;

/* Short, fixed forms of two of them, for `tandem selftest`. */
scenario_fn try_every_atomic, try_channel_each_way;
