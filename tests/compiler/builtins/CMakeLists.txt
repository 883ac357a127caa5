foreach(name arithmetic async_copy c11_atomics pipe printf)
	tandem_cmocka_test(builtins_${name} SOURCES test_${name}.c EMBED ${name}.cl LIBRARIES test_opencl
		DEVICES cpu gfx801 gfx90c gfx1103)
endforeach()
tandem_cmocka_test(builtins_host_side SOURCES test_host_side.c EMBED host_side.cl LIBRARIES test_opencl
	DEVICES cpu gfx90c)

tandem_cmocka_test(builtins_half SOURCES test_half.c EMBED half.cl LIBRARIES test_opencl DEVICES cpu gfx700 gfx1151)

add_library(test_elementwise STATIC elementwise.c values.c)
target_link_libraries(test_elementwise PUBLIC test_opencl)
foreach(name conversions integers math)
	tandem_cmocka_test(builtins_${name} SOURCES test_${name}.c LIBRARIES test_elementwise DEVICES cpu)
	tandem_test(builtins_${name}_at_every_width COMMAND $<TARGET_FILE:test_builtins_${name}> -w -r 4
		DEVICES cpu gfx90c gfx1151 LABELS long TIMEOUT 900)
endforeach()
tandem_test(builtins_math COMMAND $<TARGET_FILE:test_builtins_math> DEVICES gfx90c)
tandem_test(builtins_half_math COMMAND $<TARGET_FILE:test_builtins_math> -t half -p "(x, " DEVICES cpu)
tandem_test(builtins_half_math COMMAND $<TARGET_FILE:test_builtins_math> -t half DEVICES gfx700 gfx801 LABELS long)
tandem_test(builtins_half_sums COMMAND $<TARGET_FILE:test_builtins_math> -t half -p + DEVICES gfx700)
tandem_test(builtins_half_products COMMAND $<TARGET_FILE:test_builtins_math> -t half -p ldexp DEVICES gfx90c)
tandem_test(builtins_half_rounding COMMAND $<TARGET_FILE:test_builtins_conversions> -t half -p "half, _rtn" DEVICES cpu)
tandem_test(builtins_saturation COMMAND $<TARGET_FILE:test_builtins_conversions> -p _sat DEVICES gfx1151)
tandem_cmocka_test(builtins_geometry SOURCES test_geometry.c EMBED geometry.cl LIBRARIES test_elementwise
	DEVICES cpu gfx90c)
