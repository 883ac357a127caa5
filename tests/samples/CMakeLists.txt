find_package(ZLIB REQUIRED)
tandem_cmocka_test(stream_crc SOURCES stream_crc.c LIBRARIES test_process ZLIB::ZLIB DEVICES cpu gfx90c)
tandem_test(stream_crc_huge COMMAND $<TARGET_FILE:test_stream_crc> huge DEVICES cpu LABELS long)
tandem_cmocka_test(count_primes SOURCES count_primes.c LIBRARIES test_process DEVICES cpu gfx90c)
tandem_cmocka_test(take_turns SOURCES take_turns.c LIBRARIES test_process DEVICES cpu gfx90c)
tandem_cmocka_test(gl_gradient SOURCES gl_gradient.c LIBRARIES test_process PkgConfig::png DEVICES cpu gfx90c
	ENVIRONMENT DISPLAY=)
tandem_test(gl_gradient_glx COMMAND ${with_x_server} $<TARGET_FILE:test_gl_gradient> DEVICES cpu gfx90c)

# Every chip shows, under its own name, that a running kernel can talk to the host. gfx90c has done so above.
set(other_chips gfx700 gfx801 gfx902 gfx1013 gfx1033 gfx1035 gfx1036 gfx1103 gfx1150 gfx1151 gfx1152)
if(TANDEM_LLVM_VERSION GREATER 19)
	list(APPEND other_chips gfx1153)
endif()
tandem_test(stream_crc COMMAND $<TARGET_FILE:test_stream_crc> quick DEVICES ${other_chips})
tandem_test(take_turns COMMAND $<TARGET_FILE:test_take_turns> DEVICES ${other_chips} ENVIRONMENT TEST_FILTER=prints_*)
tandem_test(cl_plain_spin COMMAND $<TARGET_FILE:test_cl_plain_spin> DEVICES ${other_chips})
