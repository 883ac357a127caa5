foreach(name formats sampling storage)
	tandem_cmocka_test(image_${name} SOURCES ${name}.c EMBED ${name}.cl LIBRARIES test_opencl DEVICES cpu gfx90c)
endforeach()
