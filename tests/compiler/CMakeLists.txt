add_library(compiler_test_support STATIC support.c)
target_link_libraries(compiler_test_support PUBLIC compiler_client PkgConfig::cmocka)

tandem_cmocka_test(compiler_options SOURCES test_options.c LIBRARIES compiler_test_support)
tandem_cmocka_test(compiler_amdgcn SOURCES test_amdgcn.c ${PROJECT_SOURCE_DIR}/chips/apu.c
	LIBRARIES compiler_test_support EMBED every_feature.cl)
tandem_test(compiler_cc COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cc.sh)
tandem_cmocka_test(compiler_printf_buffer SOURCES test_printf_buffer.c ${PROJECT_SOURCE_DIR}/clshim/launch/printf.c
	${PROJECT_SOURCE_DIR}/clshim/launch/printf_format.c
	LABELS sanitize)
tandem_cmocka_test(compiler_source SOURCES test_source.c LIBRARIES compiler_test_support)
tandem_cmocka_test(compiler_cache SOURCES test_cache.c LIBRARIES compiler_test_support LABELS sanitize)
tandem_cmocka_test(compiler_link SOURCES test_link.c LIBRARIES compiler_test_support PkgConfig::elf LABELS sanitize)
tandem_cmocka_test(compiler_limits SOURCES test_limits.c LIBRARIES compiler_test_support)
tandem_cmocka_test(compiler_wide_source SOURCES test_wide_source.c LIBRARIES test_opencl DEVICES cpu gfx90c)
tandem_cmocka_test(compiler_c11_operators SOURCES test_c11_operators.c EMBED c11_operators.cl LIBRARIES test_opencl
	DEVICES cpu gfx801 gfx90c gfx1151)

add_subdirectory(builtins)
add_subdirectory(generated)
add_subdirectory(host)
add_subdirectory(results)
add_subdirectory(spirv)
add_subdirectory(stored)
