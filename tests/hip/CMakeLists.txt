# HIP programs on Tandem, above the virtual APU. The compiler is the system's, and so may not know every chip.
find_program(TANDEM_HIPCC hipcc DOC "Builds the HIP tests")
set(TANDEM_HIP_CHIPS gfx90c CACHE STRING "The chips that the HIP tests run on")
if(NOT TANDEM_HIPCC)
	message(STATUS "There is no hipcc, so the HIP tests are left out")
	return()
endif()

# They are built by tests, so that a HIP which cannot compile them stops no build of Tandem.
set(program ${CMAKE_CURRENT_BINARY_DIR}/test_hip)
list(TRANSFORM TANDEM_HIP_CHIPS PREPEND --offload-arch= OUTPUT_VARIABLE targets)
set(compile ${TANDEM_HIPCC} -std=c++17 -O1 ${targets})
tandem_test(hip_build COMMAND ${compile} ${CMAKE_CURRENT_SOURCE_DIR}/main.hip -o ${program} ${cmocka_LDFLAGS})
tandem_test(hip_build_module
	COMMAND ${compile} --cuda-device-only -c ${CMAKE_CURRENT_SOURCE_DIR}/module.hip -o ${program}.module)
set_tests_properties(hip_build hip_build_module PROPERTIES FIXTURES_SETUP hip)

tandem_test(hip COMMAND ${program} DEVICES ${TANDEM_HIP_CHIPS})
tandem_test(hip_with_xnack COMMAND ${program} DEVICES gfx90c SIM_OPTIONS --xnack on ENVIRONMENT HSA_XNACK=1)
list(TRANSFORM TANDEM_HIP_CHIPS PREPEND hip. OUTPUT_VARIABLE runs)
set_tests_properties(${runs} hip_with_xnack.gfx90c PROPERTIES FIXTURES_REQUIRED hip)
