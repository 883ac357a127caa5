add_library(test_process STATIC process.c)
target_link_libraries(test_process PUBLIC util PkgConfig::cmocka)

add_library(test_hsa STATIC hsa.c)
target_link_libraries(test_hsa PUBLIC tandem compiler_client util PkgConfig::cmocka)
