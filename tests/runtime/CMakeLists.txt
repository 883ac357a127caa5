add_subdirectory(kfd)
add_subdirectory(loader)

# runtime_test(NAME [SIM_OPTIONS ...]): by default on the CPU agent and one chip; on the others in the long run.
function(runtime_test name)
	tandem_cmocka_test(hsa_${name} SOURCES ${name}.c LIBRARIES test_hsa EMBED kernels.cl
		DEVICES cpu gfx90c LABELS sanitize ${ARGN})
	tandem_test(hsa_${name} COMMAND $<TARGET_FILE:test_hsa_${name}> DEVICES gfx700 gfx801 gfx902 gfx1013 gfx1035 gfx1103 gfx1151
		LABELS long ${ARGN})
endfunction()

runtime_test(system)
runtime_test(rocm_6)
runtime_test(signals)
runtime_test(memory)
runtime_test(memory_file)
runtime_test(virtual_memory)
runtime_test(managed_memory)
runtime_test(shared_memory)
runtime_test(shared_signals)
runtime_test(queues)
runtime_test(races)
runtime_test(failures)
runtime_test(queue_ends)
runtime_test(guest)
runtime_test(trace)
target_link_libraries(test_hsa_trace PRIVATE test_process PkgConfig::jansson)

tandem_cmocka_test(hsa_numa SOURCES numa.c LIBRARIES test_hsa PkgConfig::numa EMBED kernels.cl DEVICES cpu LABELS sanitize)
tandem_cmocka_test(hsa_cgroup SOURCES cgroup.c LIBRARIES test_hsa DEVICES cpu gfx90c)
tandem_cmocka_test(hsa_cpu_agent SOURCES cpu_agent.c LIBRARIES test_hsa EMBED kernels.cl cpu_agent.cl DEVICES cpu)
tandem_cmocka_test(hsa_visits SOURCES visits.c LIBRARIES test_hsa m EMBED kernels.cl visits.cl DEVICES cpu LABELS sanitize)
tandem_cmocka_test(hsa_estimate SOURCES estimate.c ${PROJECT_SOURCE_DIR}/runtime/agents/cpu/estimate.c)
tandem_cmocka_test(hsa_cores SOURCES cores.c ${PROJECT_SOURCE_DIR}/runtime/agents/cpu/cores.c LIBRARIES PkgConfig::numa)

# Linux 6.1 has no event ages, and with an IOMMU it has the old topology.
foreach(name signals races)
	tandem_test(hsa_${name}_without_ages COMMAND $<TARGET_FILE:test_hsa_${name}> DEVICES gfx90c LABELS long
		SIM_OPTIONS --driver linux-6.1 --inject late-interrupts,merged-interrupts)
endforeach()
foreach(name memory memory_file virtual_memory managed_memory shared_memory queues)
	tandem_test(hsa_${name}_on_a_shared_node COMMAND $<TARGET_FILE:test_hsa_${name}> DEVICES gfx902 LABELS long
		SIM_OPTIONS --driver linux-6.1-iommu)
endforeach()

tandem_test(hsa_watchdog_only_reports COMMAND $<TARGET_FILE:test_hsa_failures> DEVICES gfx90c
	SIM_OPTIONS --without cwsr ENVIRONMENT TEST_FILTER=watchdog_* OUTPUT "kernel 'spin' has run .* left to run")

tandem_test(hsa_memory_with_xnack COMMAND $<TARGET_FILE:test_hsa_memory> DEVICES gfx902 SIM_OPTIONS --xnack on)
foreach(name memory_file virtual_memory managed_memory shared_memory)
	tandem_test(hsa_${name}_with_xnack COMMAND $<TARGET_FILE:test_hsa_${name}> DEVICES gfx902 SIM_OPTIONS --xnack on)
	tandem_test(hsa_${name}_in_40_bits COMMAND $<TARGET_FILE:test_hsa_${name}> DEVICES gfx801)
endforeach()
tandem_test(hsa_many_small_allocations COMMAND $<TARGET_FILE:test_hsa_shared_memory> DEVICES gfx1103
	ENVIRONMENT MANY_ALLOCATIONS=1 TEST_FILTER=very_many_*)

tandem_test(hsa_million_races COMMAND $<TARGET_FILE:test_hsa_races> 1000000 DEVICES cpu gfx90c LABELS long
	TIMEOUT 1800)

tandem_test(hsa_conformance_status COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/conformance_status.sh)
tandem_test(hsa_exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:tandem> $<TARGET_FILE:hsa_forward>
	${DISTRIBUTION_ROCR})
if(TANDEM_NEWER_ROCR)
	tandem_test(hsa_exports_of_newer_rocr COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:tandem>
		$<TARGET_FILE:hsa_forward> ${TANDEM_NEWER_ROCR}/libhsa-runtime64.so.1)
endif()
