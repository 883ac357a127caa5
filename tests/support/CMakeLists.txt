add_library(test_process STATIC process.c)
target_link_libraries(test_process PUBLIC util PkgConfig::cmocka)

add_library(test_hsa STATIC hsa.c)
target_link_libraries(test_hsa PUBLIC tandem compiler_client util PkgConfig::cmocka)
add_library(test_opencl STATIC opencl.c)
target_link_libraries(test_opencl PUBLIC util_opencl PkgConfig::cmocka)
add_dependencies(test_opencl tandem_opencl tandem_command hsa_forward)
add_subdirectory(random_kernel)
