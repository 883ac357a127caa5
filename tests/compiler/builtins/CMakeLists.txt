foreach(name arithmetic async_copy c11_atomics pipe printf)
	tandem_cmocka_test(builtins_${name} SOURCES test_${name}.c EMBED ${name}.cl LIBRARIES test_opencl
		DEVICES cpu gfx801 gfx90c gfx1103)
endforeach()
tandem_cmocka_test(builtins_host_side SOURCES test_host_side.c EMBED host_side.cl LIBRARIES test_opencl
	DEVICES cpu gfx90c)
