add_library(test_process STATIC process.c)
target_link_libraries(test_process PUBLIC util PkgConfig::cmocka)

add_library(test_hsa STATIC hsa.c)
target_link_libraries(test_hsa PUBLIC tandem compiler_client util PkgConfig::cmocka)
add_library(test_opencl STATIC opencl.c spirv.c)
target_link_libraries(test_opencl PUBLIC test_process util_opencl PkgConfig::cmocka)
add_dependencies(test_opencl tandem_opencl tandem_command hsa_forward)

# The translator reads the bitcode of its own LLVM and of older ones.
execute_process(COMMAND ${TANDEM_SPIRV_TRANSLATOR} --version OUTPUT_VARIABLE translator_version)
string(REGEX MATCH "version ([0-9]+)" translator_version "${translator_version}")
set(clangs clang)
foreach(version RANGE 15 ${CMAKE_MATCH_1})
	list(PREPEND clangs clang-${version})
endforeach()
find_program(spirv_clang NAMES ${clangs} NO_CACHE)
find_program(spirv_assembler spirv-as NO_CACHE)
configure_file(to_spirv.in ${PROJECT_BINARY_DIR}/tests/to_spirv @ONLY)

add_subdirectory(random_kernel)
