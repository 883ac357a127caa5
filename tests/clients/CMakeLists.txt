# Programs that were built for other chips and with other compilers. docs/rocm.md has what they show.
tandem_test(clients_override COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/override.sh $<TARGET_FILE:tandem_command>)
foreach(name openmp openacc rocrand rocprim)
	tandem_test(clients_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/client.sh $<TARGET_FILE:tandem_command> ${name}
		LABELS long TIMEOUT 600)
endforeach()

set(recursion ${CMAKE_CURRENT_BINARY_DIR}/recursion.co)
add_custom_command(OUTPUT ${recursion}
	COMMAND ${TANDEM_CLANG} --offload-arch=gfx90c --cuda-device-only --no-gpu-bundle-output -nogpuinc -nogpulib
		-mcode-object-version=5 -O2 -c ${CMAKE_CURRENT_SOURCE_DIR}/recursion.hip -o ${recursion}
	DEPENDS recursion.hip)
tandem_cmocka_test(clients_recursion SOURCES recursion.c LIBRARIES test_opencl EMBED ${recursion} DEVICES gfx90c)

# This only shows the programs to the linter.
execute_process(COMMAND gcc -print-file-name=include OUTPUT_VARIABLE gcc_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
add_library(clients_sources OBJECT EXCLUDE_FROM_ALL openacc.c openmp.c)
target_compile_options(clients_sources PRIVATE -idirafter${gcc_headers} -Wno-unknown-pragmas)
