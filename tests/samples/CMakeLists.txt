find_package(ZLIB REQUIRED)
tandem_cmocka_test(stream_crc SOURCES stream_crc.c LIBRARIES test_process ZLIB::ZLIB DEVICES cpu gfx90c)
tandem_test(stream_crc_huge COMMAND $<TARGET_FILE:test_stream_crc> huge DEVICES cpu LABELS long)
tandem_cmocka_test(count_primes SOURCES count_primes.c LIBRARIES test_process DEVICES cpu gfx90c)
tandem_cmocka_test(take_turns SOURCES take_turns.c LIBRARIES test_process DEVICES cpu gfx90c)
tandem_cmocka_test(gl_gradient SOURCES gl_gradient.c LIBRARIES test_process PkgConfig::png DEVICES cpu gfx90c
	ENVIRONMENT DISPLAY=)
tandem_test(gl_gradient_glx COMMAND ${with_x_server} $<TARGET_FILE:test_gl_gradient> DEVICES cpu gfx90c)
