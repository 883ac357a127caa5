tandem_cmocka_test(gl_sharing SOURCES sharing.c EMBED sharing.cl LIBRARIES test_opencl gl_context
	DEVICES cpu gfx90c ENVIRONMENT DISPLAY=)
tandem_test(gl_sharing_glx COMMAND ${with_x_server} $<TARGET_FILE:test_gl_sharing> DEVICES cpu gfx90c)
tandem_test(gl_sharing_no_error COMMAND $<TARGET_FILE:test_gl_sharing> no-error DEVICES cpu gfx90c ENVIRONMENT DISPLAY=)
tandem_test(gl_sharing_no_error_glx COMMAND ${with_x_server} $<TARGET_FILE:test_gl_sharing> no-error DEVICES cpu)
