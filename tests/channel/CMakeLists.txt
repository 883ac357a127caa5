set(here ${CMAKE_CURRENT_SOURCE_DIR})

tandem_cmocka_test(channel_host SOURCES host.c LABELS sanitize)
tandem_cmocka_test(channel_records SOURCES records.c LABELS sanitize)
tandem_cmocka_test(channel_endings SOURCES endings.c LABELS sanitize)
tandem_cmocka_test(channel_device SOURCES device.c EMBED device.cl LIBRARIES test_opencl DEVICES cpu gfx90c gfx1103)
if(POCL_ICD)
	tandem_test(channel_device.pocl COMMAND $<TARGET_FILE:test_channel_device>
		ENVIRONMENT TEST_DEVICE=cpu OCL_ICD_VENDORS=${POCL_ICD})
endif()

# Usage: service_test(NAME [<options of tandem_test>])
function(service_test name)
	tandem_cmocka_test(channel_${name} SOURCES ${name}.c EMBED service.cl LIBRARIES test_opencl DEVICES cpu
		LABELS sanitize ${ARGN})
	tandem_test(channel_${name} COMMAND $<TARGET_FILE:test_channel_${name}> DEVICES gfx90c gfx1151 ${ARGN})
endfunction()

service_test(service)
service_test(failures)
tandem_test(channel_watchdog COMMAND $<TARGET_FILE:test_channel_failures> DEVICES cpu gfx90c
	ENVIRONMENT TANDEM_WATCHDOG_MS=800)
service_test(processes)
add_executable(channel_client client.c)
add_dependencies(test_channel_processes channel_client)
target_compile_definitions(test_channel_processes PRIVATE CLIENT="$<TARGET_FILE:channel_client>")
foreach(chip gfx700 gfx801 gfx902 gfx1013 gfx1035 gfx1103)
	tandem_test(channel_processes COMMAND $<TARGET_FILE:test_channel_processes> DEVICES ${chip} LABELS long)
endforeach()

add_library(channel_languages OBJECT languages.c) # for the linter; the test compiles it by itself
tandem_test(channel_languages COMMAND ${here}/languages.sh ${TANDEM_CLANG})

# Usage: model(NAME holds|fails FILE [-DNAME[=VALUE]...] [LABELS long])
function(model name)
	tandem_test(channel_model.${name} COMMAND ${here}/model.sh ${ARGN})
endfunction()

model(many_to_many holds ring.pml -DSENDERS=2 -DRECEIVERS=2 -DTOTAL=3)
model(one_to_one holds ring.pml -DSENDERS=1 -DRECEIVERS=1 LABELS long)
model(one_to_many holds ring.pml -DSENDERS=1 -DRECEIVERS=2 LABELS long)
model(many_to_one holds ring.pml -DSENDERS=2 -DRECEIVERS=1 LABELS long)
model(wake holds wake.pml)
model(event_loop holds wake.pml -DEVENT_LOOP -DSLEEPERS=1 LABELS long)
model(ending holds ending.pml)
model(ending_of_many holds ending.pml -DSENDERS=2 LABELS long)
foreach(protocol flag call piece)
	model(${protocol} holds ${protocol}.pml LABELS long)
endforeach()

# Usage: planted_faults(FILE "OPTIONS" FAULT...)
function(planted_faults file options)
	foreach(fault ${ARGN})
		model(${fault} fails ${file} ${options} -D${fault} LABELS long)
	endforeach()
endfunction()

planted_faults(ring.pml "-DSENDERS=2;-DRECEIVERS=2" FIRST_MARK_FIRST LATE_CLOSE_CHECK)
planted_faults(wake.pml "" NO_SECOND_CHECK NO_SHORT_SLEEP)
planted_faults(wake.pml "-DEVENT_LOOP;-DSLEEPERS=1" NOT_EXACT)
planted_faults(ending.pml "" NO_ADMISSION NO_SETTLING NO_WAIT_FOR_SEAL)
planted_faults(flag.pml "" LATE_VISIT)
planted_faults(call.pml "" PLAIN_DECISION)
planted_faults(piece.pml "" NO_SECOND_LOOK NO_TURNS)

add_executable(channel_benchmark benchmark.c)
target_link_libraries(channel_benchmark PRIVATE sample_channel)
tandem_embed(channel_benchmark benchmark.cl)
