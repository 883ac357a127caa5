tandem_cmocka_test(compiler_results SOURCES test_results.c LIBRARIES test_opencl EMBED results.cl
	DEVICES cpu gfx801 gfx90c gfx1151)
tandem_cmocka_test(compiler_memory_needs SOURCES test_memory_needs.c LIBRARIES test_opencl DEVICES cpu gfx90c gfx1151)
