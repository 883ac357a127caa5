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
service_test(failures ENVIRONMENT TANDEM_WATCHDOG_MS=400)
service_test(processes)
add_executable(channel_client client.c)
add_dependencies(test_channel_processes channel_client)
target_compile_definitions(test_channel_processes PRIVATE CLIENT="$<TARGET_FILE:channel_client>")
foreach(chip gfx700 gfx801 gfx902 gfx1013 gfx1035 gfx1103)
	tandem_test(channel_processes COMMAND $<TARGET_FILE:test_channel_processes> DEVICES ${chip} LABELS long)
endforeach()

add_library(channel_languages OBJECT languages.c) # for the linter; the test compiles it by itself
tandem_test(channel_languages COMMAND ${here}/languages.sh ${TANDEM_CLANG})

tandem_test(channel_model.many_to_many COMMAND ${here}/model.sh holds ring.pml -DSENDERS=2 -DRECEIVERS=2 -DTOTAL=3)
tandem_test(channel_model.wake COMMAND ${here}/model.sh holds wake.pml)
tandem_test(channel_model.one_to_one COMMAND ${here}/model.sh holds ring.pml -DSENDERS=1 -DRECEIVERS=1 LABELS long)
tandem_test(channel_model.one_to_many COMMAND ${here}/model.sh holds ring.pml -DSENDERS=1 -DRECEIVERS=2 LABELS long)
tandem_test(channel_model.many_to_one COMMAND ${here}/model.sh holds ring.pml -DSENDERS=2 -DRECEIVERS=1 LABELS long)
foreach(fault FIRST_MARK_FIRST LATE_CLOSE_CHECK)
	tandem_test(channel_model.${fault} COMMAND ${here}/model.sh fails ring.pml -DSENDERS=2 -DRECEIVERS=2 -D${fault}
		LABELS long)
endforeach()
foreach(fault NO_SECOND_CHECK NO_SHORT_SLEEP)
	tandem_test(channel_model.${fault} COMMAND ${here}/model.sh fails wake.pml -D${fault} LABELS long)
endforeach()

add_executable(channel_benchmark benchmark.c)
target_link_libraries(channel_benchmark PRIVATE sample_channel)
tandem_embed(channel_benchmark benchmark.cl)
