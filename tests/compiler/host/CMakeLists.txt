add_library(host_program STATIC program.c)
target_link_libraries(host_program PUBLIC compiler_test_support)

tandem_cmocka_test(host_groups SOURCES test_groups.c LIBRARIES host_program EMBED groups.cl)
tandem_cmocka_test(host_code SOURCES test_code.c LIBRARIES host_program)
target_compile_definitions(test_host_code PRIVATE OBJDUMP="${llvm_bindir}/llvm-objdump")

# TEST_SEEDS is the range of seeds to try.
tandem_cmocka_test(host_random SOURCES test_random.c random_lanes.c LIBRARIES host_program random_kernel
	ENVIRONMENT TEST_SEEDS=1-3)
tandem_test(host_random_long COMMAND $<TARGET_FILE:test_host_random> ENVIRONMENT TEST_SEEDS=4-100 LABELS long
	TIMEOUT 1800)
