add_library(host_program STATIC program.c)
target_link_libraries(host_program PUBLIC compiler_test_support)

tandem_cmocka_test(host_groups SOURCES test_groups.c LIBRARIES host_program EMBED groups.cl)
