add_library(test_process STATIC process.c)
target_link_libraries(test_process PUBLIC util PkgConfig::cmocka)
