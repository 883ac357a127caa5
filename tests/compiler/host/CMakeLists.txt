add_library(host_program STATIC program.c)
target_link_libraries(host_program PUBLIC compiler_test_support)

tandem_cmocka_test(host_groups SOURCES test_groups.c LIBRARIES host_program EMBED groups.cl)
tandem_cmocka_test(host_code SOURCES test_code.c LIBRARIES host_program)
target_compile_definitions(test_host_code PRIVATE OBJDUMP="${llvm_bindir}/llvm-objdump")
tandem_cmocka_test(host_remarks SOURCES test_remarks.c LIBRARIES compiler_test_support)
tandem_cmocka_test(host_texels SOURCES test_texels.c LIBRARIES host_program)
tandem_cmocka_test(host_shortcuts SOURCES test_shortcuts.c LIBRARIES host_program EMBED shortcuts.cl)
