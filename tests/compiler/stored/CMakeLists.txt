tandem_cmocka_test(compiler_stored SOURCES test_stored.c EMBED fresh.cl llvm19_gfx90c.bin llvm19_host.bin
	LIBRARIES test_opencl DEVICES cpu gfx90c)
