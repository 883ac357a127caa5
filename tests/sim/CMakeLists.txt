# kernels.cl as plain clang builds it, twice for each target: TARGET.1.co and TARGET.2.co.
set(code_folder ${CMAKE_CURRENT_BINARY_DIR}/code)
file(MAKE_DIRECTORY ${code_folder})
foreach(target gfx700 gfx801 gfx902 gfx90c gfx1035 gfx1035-wave64 gfx1103 gfx1103-wave64 gfx1151 gfx900 gfx1100)
	string(REPLACE "-wave64" ";-mwavefrontsize64" cpu_flags -mcpu=${target})
	foreach(version 1 2)
		set(code ${code_folder}/${target}.${version}.co)
		add_custom_command(OUTPUT ${code}
			COMMAND ${TANDEM_CLANG} -target amdgcn-amd-amdhsa ${cpu_flags} -nogpulib -mcode-object-version=4
				-cl-std=CL2.0 -O2 -w -DVERSION=${version} ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl -o ${code}
			DEPENDS kernels.cl)
		list(APPEND code_objects ${code})
	endforeach()
endforeach()
add_custom_target(sim_test_kernels DEPENDS ${code_objects})

add_subdirectory(hsa)
add_subdirectory(isa)
add_subdirectory(driver)

tandem_cmocka_test(sim_command SOURCES command.c LIBRARIES test_process)
target_compile_definitions(test_sim_command PRIVATE SCENARIOS="$<TARGET_FILE:test_sim_driver>")
add_dependencies(test_sim_command test_sim_driver)
