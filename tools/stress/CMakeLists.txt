add_library(stress STATIC
	command.c compare.c display.c junit.c repeat.c report.c run.c stored_report.c virtual_apu.c
	scenarios/atomics.c scenarios/calls.c scenarios/channels.c scenarios/churn.c scenarios/event_graphs.c
	scenarios/hsa.c scenarios/list.c scenarios/litmus.c scenarios/processes.c scenarios/producers.c scenarios/rectangles.c
	scenarios/service.c scenarios/service_endings.c scenarios/service_traffic.c scenarios/sleeping.c
	scenarios/spin_flags.c
)
target_link_libraries(stress PRIVATE sim_launch supervisor)
