tandem_cmocka_test(compiler_stored SOURCES test_stored.c EMBED fresh.cl llvm19_gfx90c.bin llvm19_host.bin
	LIBRARIES test_opencl DEVICES cpu gfx90c)

set(format1_code format1_host_code.bin format1_gfx90c_code.bin)
tandem_cmocka_test(compiler_format1 SOURCES test_format1.c LIBRARIES test_opencl DEVICES cpu gfx90c
	EMBED ${format1_code} format1_host_object.bin format1_gfx90c_object.bin format1_host_library.bin
	format1_gfx90c_library.bin)
tandem_cmocka_test(compiler_stored_hsa SOURCES test_stored_hsa.c EMBED ${format1_code} LIBRARIES test_hsa
	DEVICES cpu gfx90c)
