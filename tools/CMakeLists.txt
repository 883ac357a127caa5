add_subdirectory(bench)
add_subdirectory(rig)
add_subdirectory(selftest)
add_subdirectory(stress)
add_subdirectory(supervisor)

add_executable(tandem_command
	cc.c
	cc_constants.c
	check/command.c
	check/finding.c
	check/places.c
	cli/cli.c
	cli/environment.c
	cli/facts.c
	cli/relay.c
	cli/spelling.c
	info.c
	main.c
	run.c
	sim.c
	waits.c
)
set_target_properties(tandem_command PROPERTIES OUTPUT_NAME tandem)
target_link_libraries(tandem_command PRIVATE
	bench
	compiler_client
	selftest
	sim_launch
	stress
	tandem
	util_opencl
	PkgConfig::dw
	PkgConfig::jansson
)
tandem_place(tandem_command bin)
add_dependencies(tandem_command hsa_forward)
