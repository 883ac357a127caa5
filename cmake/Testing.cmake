# tandem_test(NAME COMMAND ... [DEVICES ...] [SIM_OPTIONS ...] [ENVIRONMENT ...] [LABELS ...] [TIMEOUT seconds] [SERIAL]
#             [OUTPUT pattern])
#
# With DEVICES (cpu, or chips of the virtual APU) the test is added once for each, as NAME.DEVICE. It runs under
# `tandem run`, for a chip above `tandem sim`, with TEST_DEVICE set to cpu or gpu and TEST_TARGET to host or the chip.
# Labels: `sanitize` also runs in the sanitizer builds, `long` only in `scripts/test --long`.
# SERIAL is for a test that needs the cores to itself. Exit status 77 means skipped.
# With OUTPUT the test must succeed and also print a line that matches that extended regular expression.
function(tandem_test name)
	cmake_parse_arguments(PARSE_ARGV 1 test SERIAL "TIMEOUT;OUTPUT" "COMMAND;DEVICES;SIM_OPTIONS;ENVIRONMENT;LABELS")
	set(tandem $<TARGET_FILE:tandem_command>)
	if(NOT test_TIMEOUT)
		set(test_TIMEOUT 180)
	endif()
	if(NOT test_DEVICES)
		set(test_DEVICES none)
	endif()
	foreach(device ${test_DEVICES})
		# gcc 12's leak check can misread the thread-local storage of a library that is loaded late, and crash.
		set(environment ${test_ENVIRONMENT} XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache
			TEST_PREFIX=${PROJECT_BINARY_DIR} ASAN_OPTIONS=intercept_tls_get_addr=0)
		set(full_name ${name}.${device})
		if(device STREQUAL none)
			set(full_name ${name})
			set(wrapper)
		elseif(device STREQUAL cpu)
			set(wrapper ${tandem} run --)
			list(APPEND environment TEST_DEVICE=cpu TEST_TARGET=host)
		else()
			# XNACK forgives a stray host pointer, and is off unless it is asked for. One chip's tests ask.
			if(device STREQUAL gfx902)
				list(PREPEND environment HSA_XNACK=1)
			endif()
			set(wrapper ${tandem} sim --gpu ${device} ${test_SIM_OPTIONS} -- ${tandem} run --)
			list(APPEND environment TEST_DEVICE=gpu TEST_TARGET=${device})
		endif()
		if(test_OUTPUT)
			list(PREPEND wrapper ${PROJECT_SOURCE_DIR}/tests/support/expect_output.sh ${test_OUTPUT})
		endif()
		add_test(NAME ${full_name} COMMAND ${wrapper} ${test_COMMAND})
		set_tests_properties(${full_name} PROPERTIES ENVIRONMENT "${environment}" LABELS "${test_LABELS}"
			TIMEOUT ${test_TIMEOUT} RUN_SERIAL ${test_SERIAL} SKIP_RETURN_CODE 77)
	endforeach()
endfunction()

# tandem_cmocka_test(NAME SOURCES ... [LIBRARIES ...] [EMBED ...] <options of tandem_test>)
#
# Builds the cmocka program test_NAME and adds it as a test. EMBED files are as for tandem_embed().
function(tandem_cmocka_test name)
	cmake_parse_arguments(PARSE_ARGV 1 program SERIAL TIMEOUT
		"SOURCES;LIBRARIES;EMBED;DEVICES;SIM_OPTIONS;ENVIRONMENT;LABELS")
	add_executable(test_${name} ${program_SOURCES})
	target_link_libraries(test_${name} PRIVATE ${program_LIBRARIES} util PkgConfig::cmocka m)
	foreach(file ${program_EMBED})
		tandem_embed(test_${name} ${file})
	endforeach()
	if(program_SERIAL)
		set(serial SERIAL)
	endif()
	tandem_test(${name} COMMAND $<TARGET_FILE:test_${name}> DEVICES ${program_DEVICES} ${serial}
		SIM_OPTIONS ${program_SIM_OPTIONS} ENVIRONMENT ${program_ENVIRONMENT} LABELS ${program_LABELS}
		TIMEOUT ${program_TIMEOUT})
endfunction()

# Put before a command, this gives it a display of its own.
set(with_x_server xvfb-run --auto-servernum)
