tandem_cmocka_test(command_line SOURCES command_line.c LIBRARIES test_process)
tandem_cmocka_test(info_command SOURCES info.c LIBRARIES test_process PkgConfig::jansson)
tandem_cmocka_test(bench_command SOURCES bench.c LIBRARIES test_process PkgConfig::jansson SERIAL)
tandem_cmocka_test(waits_command SOURCES waits.c LIBRARIES test_process test_hsa test_opencl DEVICES cpu gfx90c
	LABELS sanitize)
tandem_cmocka_test(bench_programs SOURCES bench_programs.c ${PROJECT_SOURCE_DIR}/tools/bench/readings.c
	LIBRARIES test_process PkgConfig::jansson)

tandem_cmocka_test(stress_command SOURCES stress.c LIBRARIES test_process PkgConfig::jansson)
add_library(named_platform MODULE named_platform.c)
foreach(test test_bench_command test_bench_programs test_stress_command)
	target_compile_definitions(${test} PRIVATE NAMED_PLATFORM="$<TARGET_FILE:named_platform>")
	add_dependencies(${test} named_platform)
endforeach()
add_library(faulty_driver MODULE faulty_driver.c)
target_compile_definitions(test_stress_command PRIVATE FAULTY_DRIVER="$<TARGET_FILE:faulty_driver>")
add_dependencies(test_stress_command faulty_driver)
tandem_test(stress_compare COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stress_compare.sh)
tandem_test(stress_deadline COMMAND $<TARGET_FILE:test_stress_command> long LABELS long)
set(stress $<TARGET_FILE:tandem_command> stress --seed 1)
tandem_test(stress COMMAND ${stress} --duration 3s --device cpu DEVICES cpu)
tandem_test(stress COMMAND ${stress} --duration 3s --device gpu DEVICES gfx90c)
tandem_test(stress COMMAND ${stress} --duration 20s --device gpu --destructive DEVICES gfx902 gfx1103
	SIM_OPTIONS --allow page-fault LABELS long)
tandem_test(stress_with_faults COMMAND ${stress} --duration 20s --device gpu DEVICES gfx90c LABELS long
	SIM_OPTIONS --inject ioctl-interruption,late-interrupts,merged-interrupts,eviction)
tandem_test(stress_service COMMAND ${stress} --rounds 1000 --only client-kills,service-faults --device cpu DEVICES cpu
	LABELS long TIMEOUT 600)
# Only to show that another driver can be aimed at. Other scenarios find real faults in PoCL: see docs/conformance.md.
if(POCL_ICD)
	tandem_test(stress.pocl COMMAND ${stress} --duration 1s --platform pocl --only atomics,event-wakes
		ENVIRONMENT OCL_ICD_VENDORS=${POCL_ICD})
endif()

tandem_cmocka_test(selftest_command SOURCES selftest.c LIBRARIES test_process PkgConfig::jansson)
set(selftest $<TARGET_FILE:tandem_command> selftest)
tandem_test(selftest COMMAND ${selftest} --device gpu DEVICES gfx700 gfx1033)
tandem_test(selftest COMMAND ${selftest} --device gpu LABELS long
	DEVICES gfx801 gfx902 gfx90c gfx1013 gfx1035 gfx1036 gfx1103 gfx1150 gfx1151 gfx1152)
if(TANDEM_LLVM_VERSION GREATER_EQUAL 22)
	tandem_test(selftest COMMAND ${selftest} --device gpu DEVICES gfx1153 LABELS long)
endif()
tandem_test(selftest_with_delays COMMAND ${selftest} --device gpu DEVICES gfx1103 LABELS long
	SIM_OPTIONS --without cwsr --inject ioctl-interruption,late-interrupts,merged-interrupts)

tandem_test(completion COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/completion.sh)

# The script builds these itself. This only shows them to the linter.
add_library(binding_sources OBJECT EXCLUDE_FROM_ALL binding/client.c binding/wrapper.c)
if(NOT TANDEM_SANITIZE)
	tandem_test(run_binding COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/binding/binding.sh $<TARGET_FILE:tandem_command>
		${DISTRIBUTION_ROCR} ${CMAKE_C_COMPILER} -idirafter ${TANDEM_HSA_HEADERS})
endif()
