add_library(stress STATIC
	command.c display.c junit.c report.c run.c supervise.c
	rig/footprint.c rig/rig.c rig/rig_opencl.c rig/scenario.c rig/subject.c
	scenarios/atomics.c scenarios/channels.c scenarios/churn.c scenarios/event_graphs.c scenarios/hsa.c
	scenarios/list.c scenarios/litmus.c scenarios/processes.c scenarios/producers.c scenarios/rectangles.c
	scenarios/sleeping.c scenarios/spin_flags.c
)
target_compile_definitions(stress PRIVATE CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(stress PRIVATE sim_launch tandem util_opencl PkgConfig::jansson PkgConfig::xxhash)
