add_library(isa_machine STATIC loader.c machine.c snippet.c)
tandem_embed(isa_machine snippet.inc)
target_compile_definitions(isa_machine PRIVATE DEVICE_LIBRARIES="${TANDEM_DEVICE_LIBRARIES}")
target_link_libraries(isa_machine PUBLIC sim_isa util PkgConfig::cmocka m PRIVATE PkgConfig::elf)

foreach(name garbage instruction opcode stop)
	tandem_cmocka_test(isa_${name} SOURCES ${name}_test.c LIBRARIES isa_machine LABELS sanitize)
endforeach()
target_compile_definitions(test_isa_opcode PRIVATE LLVM_MC="${llvm_bindir}/llvm-mc")

add_executable(test_isa_kernel kernel_test.c)
tandem_embed(test_isa_kernel kernels.cl)
target_link_libraries(test_isa_kernel PRIVATE isa_machine)
add_executable(test_isa_random random_test.c)
target_link_libraries(test_isa_random PRIVATE isa_machine random_kernel)

foreach(target gfx700 gfx801 gfx902 gfx90c gfx1013 gfx1035 gfx1035.wave64 gfx1103 gfx1103.wave64 gfx1151
	gfx1151.wave64)
	tandem_test(isa_kernel.${target} COMMAND $<TARGET_FILE:test_isa_kernel> ${target})
	tandem_test(isa_random.${target} COMMAND $<TARGET_FILE:test_isa_random> ${target})
endforeach()
set_tests_properties(isa_kernel.gfx90c isa_random.gfx1151 PROPERTIES LABELS sanitize)

tandem_cmocka_test(isa_opencl_random SOURCES opencl_random_test.c LIBRARIES test_opencl random_kernel
	DEVICES gfx700 gfx801 gfx90c gfx1035 gfx1103 gfx1151 LABELS long TIMEOUT 600)

add_executable(bench_isa_speed speed_bench.c)
target_compile_options(bench_isa_speed PRIVATE -ffp-contract=off)
target_link_libraries(bench_isa_speed PRIVATE test_opencl)
