tandem_cmocka_test(spirv SOURCES test_spirv.c EMBED constants.spvasm kernels.cl newer.spvasm LIBRARIES test_opencl
	DEVICES cpu gfx90c)
tandem_test(spirv_unoptimised COMMAND $<TARGET_FILE:test_spirv> DEVICES gfx700
	ENVIRONMENT "TEST_OPTIONS=-cl-std=CL2.0 -g")
tandem_test(spirv_cc COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cc.sh)
add_executable(test_spirv_checked checked.c)
target_link_libraries(test_spirv_checked PRIVATE util_opencl)
tandem_test(spirv_check COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh $<TARGET_FILE:test_spirv_checked>)

# Tests of OpenCL C, whose kernels reach the driver as SPIR-V.
function(through_spirv name)
	tandem_test(spirv_${name} COMMAND $<TARGET_FILE:test_${name}> ENVIRONMENT TEST_THROUGH_SPIRV=1 ${ARGN})
endfunction()

through_spirv(cl_language DEVICES cpu gfx1151)
foreach(name builtins_async_copy builtins_half builtins_pipe builtins_printf cl_sub_groups image_sampling image_storage)
	through_spirv(${name} DEVICES cpu gfx1151 LABELS long)
endforeach()
foreach(name conversions integers math)
	through_spirv(builtins_${name} DEVICES cpu LABELS long TIMEOUT 900)
endforeach()
