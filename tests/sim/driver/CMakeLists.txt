add_library(sim_test_client STATIC client.c kernels.c)
target_compile_definitions(sim_test_client PRIVATE CODE_FOLDER="${code_folder}")
target_link_libraries(sim_test_client PUBLIC kfd_ioctl_header util PkgConfig::cmocka PkgConfig::elf)
add_dependencies(sim_test_client sim_test_kernels tandem_sim tandem_command)

# Each scenario is three processes, which sanitizers make slow to start: they get those that have options.
if(TANDEM_SANITIZE)
	set(environment TEST_FILTER=*--* TSAN_OPTIONS=atexit_sleep_ms=0)
endif()
tandem_cmocka_test(sim_driver
	SOURCES caches.c dispatches.c events.c main.c memory.c process.c queues.c scheduling.c sharing.c
	LIBRARIES sim_test_client test_process
	ENVIRONMENT ${environment}
	LABELS sanitize)

add_executable(sim_cost cost.c)
target_link_libraries(sim_cost PRIVATE sim_test_client)
