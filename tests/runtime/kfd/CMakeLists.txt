set(kernel_chips gfx700 gfx801 gfx902 gfx90c gfx1035 gfx1103 gfx1151)
set(old_chips gfx700 gfx801 gfx902)

tandem_cmocka_test(kfd_queues SOURCES queues.c LIBRARIES test_hsa DEVICES ${kernel_chips})
tandem_cmocka_test(kfd_kernels SOURCES kernels.c LIBRARIES test_hsa EMBED kernels.cl DEVICES ${kernel_chips})

# Runs the two again with other options of the virtual APU.
function(kfd_variant name)
	cmake_parse_arguments(PARSE_ARGV 1 variant "" "" "DEVICES;SIM_OPTIONS;LABELS")
	tandem_test(kfd_queues_${name} COMMAND $<TARGET_FILE:test_kfd_queues> DEVICES ${variant_DEVICES}
		SIM_OPTIONS ${variant_SIM_OPTIONS} LABELS ${variant_LABELS})
	tandem_test(kfd_kernels_${name} COMMAND $<TARGET_FILE:test_kfd_kernels> DEVICES ${variant_DEVICES}
		SIM_OPTIONS ${variant_SIM_OPTIONS} LABELS ${variant_LABELS})
endfunction()

kfd_variant(shared_node DEVICES ${old_chips} SIM_OPTIONS --driver linux-6.1-iommu)
kfd_variant(without_ages DEVICES gfx90c gfx1103 SIM_OPTIONS --driver linux-6.1)
kfd_variant(bare DEVICES gfx801 gfx90c SIM_OPTIONS --without svm,cwsr LABELS long)
kfd_variant(exact_sizes DEVICES gfx1151 SIM_OPTIONS --driver mainline)
kfd_variant(disturbed DEVICES gfx90c LABELS sanitize
	SIM_OPTIONS --inject ioctl-interruption,late-interrupts,merged-interrupts,memory-pressure,suspend)
kfd_variant(beside_a_card DEVICES gfx1103 SIM_OPTIONS --with discrete-card)
kfd_variant(beside_a_card_on_6.1 DEVICES gfx90c gfx1103 SIM_OPTIONS --with discrete-card --driver linux-6.1 LABELS long)

tandem_cmocka_test(kfd_times SOURCES times.c LIBRARIES test_hsa EMBED kernels.cl DEVICES gfx801 gfx90c gfx1151)
tandem_test(kfd_times_with_suspends COMMAND $<TARGET_FILE:test_kfd_times> DEVICES gfx90c gfx1151
	SIM_OPTIONS --inject suspend ENVIRONMENT SUSPENDS=1)

tandem_cmocka_test(kfd_resources SOURCES resources.c LIBRARIES test_hsa EMBED kernels.cl DEVICES gfx902 gfx90c gfx1103)
tandem_test(kfd_small_save_area COMMAND $<TARGET_FILE:test_kfd_resources> DEVICES gfx1151
	SIM_OPTIONS --driver mainline ENVIRONMENT TEST_FILTER=*full_of_waves*)
tandem_test(kfd_carve_out COMMAND $<TARGET_FILE:test_kfd_resources> DEVICES gfx1151
	SIM_OPTIONS --with carve-out ENVIRONMENT CARVE_OUT=1 TEST_FILTER=*drivers_share*)

tandem_cmocka_test(kfd_unsaved_waves SOURCES unsaved_waves.c LIBRARIES test_hsa EMBED kernels.cl DEVICES gfx90c gfx1103
	SIM_OPTIONS --without cwsr --inject eviction)

# What `tandem info` tells of a machine.
set(info $<TARGET_FILE:tandem_command> info)
tandem_test(kfd_info_xnack COMMAND ${info} DEVICES gfx90c OUTPUT "any pointer.*HSA_XNACK=1")
tandem_test(kfd_info_save_area COMMAND ${info} DEVICES gfx1151 SIM_OPTIONS --driver mainline OUTPUT "WARNING.*too small an area")
tandem_test(kfd_info_card COMMAND ${info} DEVICES gfx1103 SIM_OPTIONS --with discrete-card --inject card-forbidden
	OUTPUT "No GPU agent.*renderD129")

# The runtime's own tests have every chip on the default driver. These are the other drivers.
function(runtime_tests_on driver)
	foreach(name system signals memory queues races failures guest)
		tandem_test(hsa_${name}_${driver} COMMAND $<TARGET_FILE:test_hsa_${name}> DEVICES ${ARGN}
			SIM_OPTIONS --driver ${driver} LABELS long)
	endforeach()
endfunction()

runtime_tests_on(mainline ${kernel_chips})
runtime_tests_on(linux-6.1 gfx801 gfx902 gfx90c gfx1035 gfx1103)
runtime_tests_on(linux-6.1-iommu gfx801 gfx902)

add_executable(test_kfd_loss loss.c)
target_link_libraries(test_kfd_loss PRIVATE test_hsa)
foreach(loss page-fault reset)
	foreach(driver linux-6.12 linux-6.1)
		tandem_test(kfd_${loss}_${driver} COMMAND $<TARGET_FILE:test_kfd_loss> DEVICES gfx90c LABELS sanitize
			SIM_OPTIONS --driver ${driver} --inject ${loss}=1 ENVIRONMENT LOSS=${loss})
	endforeach()
endforeach()
foreach(driver linux-6.12 linux-6.1)
	tandem_test(kfd_card_reset_${driver} COMMAND $<TARGET_FILE:test_kfd_loss> DEVICES gfx1103 ENVIRONMENT LOSS=card
		SIM_OPTIONS --driver ${driver} --with discrete-card --inject card-reset=1,reset=2)
endforeach()

tandem_test(kfd_hang_without_wave_saving COMMAND $<TARGET_FILE:test_kfd_loss> DEVICES gfx90c
	SIM_OPTIONS --without cwsr ENVIRONMENT LOSS=hang)
tandem_test(kfd_hang_in_preemption COMMAND $<TARGET_FILE:test_kfd_loss> DEVICES gfx1103
	SIM_OPTIONS --inject preemption-failure ENVIRONMENT LOSS=hang)

add_executable(test_kfd_other_runtime other_runtime.c)
target_link_libraries(test_kfd_other_runtime PRIVATE test_hsa thunk)
set(cases shares own)
if(thunk_is_static)
	set(cases own)
endif()
foreach(case ${cases})
	tandem_test(kfd_other_runtime_${case} COMMAND $<TARGET_FILE:test_kfd_other_runtime> DEVICES gfx90c
		ENVIRONMENT TEST_FILTER=*_${case}_*)
endforeach()

set(agent ${PROJECT_SOURCE_DIR}/runtime/agents/kfd)
tandem_cmocka_test(kfd_diagnosis LIBRARIES kfd_ioctl_header PkgConfig::drm LABELS sanitize
	SOURCES diagnosis.c ${agent}/diagnosis.c ${agent}/override.c ${agent}/survey.c
		${PROJECT_SOURCE_DIR}/chips/apu.c ${PROJECT_SOURCE_DIR}/runtime/core/status.c)
target_link_options(test_kfd_diagnosis PRIVATE LINKER:--wrap=access,--wrap=stat,--wrap=open)

add_executable(kfd_workload workload.c)
target_link_libraries(kfd_workload PRIVATE tandem kfd_ioctl_header ${CMAKE_DL_LIBS})
set_target_properties(kfd_workload PROPERTIES ENABLE_EXPORTS ON)
add_executable(test_kfd_ioctl_failures ioctl_failures.c)
target_link_libraries(test_kfd_ioctl_failures PRIVATE test_process)
target_compile_definitions(test_kfd_ioctl_failures PRIVATE TANDEM="$<TARGET_FILE:tandem_command>"
	WORKLOAD="$<TARGET_FILE:kfd_workload>" KERNELS="${CMAKE_CURRENT_SOURCE_DIR}/kernels.cl")
# Thunks all call themselves 1.0.6. Those that have this function also keep their descriptor of KFD when they are closed.
file(STRINGS ${TANDEM_THUNK_HEADER} newer_thunk REGEX hsaKmtExportDMABufHandle)
target_compile_definitions(test_kfd_ioctl_failures PRIVATE THUNK_KEEPS_DESCRIPTOR=$<BOOL:${newer_thunk}>)
tandem_test(kfd_some_ioctls_fail COMMAND $<TARGET_FILE:test_kfd_ioctl_failures> gfx90c linux-6.12 5)
foreach(machine "gfx90c;linux-6.12" "gfx801;linux-6.1" "gfx801;linux-6.1-iommu" "gfx1151;linux-6.12")
	list(JOIN machine _ name)
	tandem_test(kfd_each_ioctl_fails_${name} COMMAND $<TARGET_FILE:test_kfd_ioctl_failures> ${machine} 1
		LABELS long TIMEOUT 900)
endforeach()

# For scripts/kfd-costs. It is linked against ROCr, and finds Tandem in its place under `tandem run`.
add_executable(kfd_costs EXCLUDE_FROM_ALL costs.c)
target_link_libraries(kfd_costs PRIVATE ${DISTRIBUTION_ROCR} ${CMAKE_DL_LIBS})
set_target_properties(kfd_costs PROPERTIES ENABLE_EXPORTS ON)

foreach(mode "0;-" "1;+")
	list(POP_FRONT mode wish sign)
	tandem_test(kfd_hsa_xnack_${wish} COMMAND rocminfo DEVICES gfx90c SIM_OPTIONS --xnack on
		ENVIRONMENT HSA_XNACK=${wish} OUTPUT "gfx90c:xnack[${sign}]")
endforeach()

# Linked against ROCr and not under `tandem run`, as a program is that finds Tandem only through its ICD.
add_executable(test_kfd_beside_rocr beside_rocr.c)
target_link_libraries(test_kfd_beside_rocr PRIVATE test_opencl ${DISTRIBUTION_ROCR})
tandem_test(kfd_beside_rocr COMMAND $<TARGET_FILE:tandem_command> sim -- $<TARGET_FILE:test_kfd_beside_rocr>
	ENVIRONMENT OCL_ICD_VENDORS=$<TARGET_FILE:tandem_opencl>)
if(TANDEM_NEWER_ROCR)
	tandem_test(kfd_beside_newer_rocr COMMAND $<TARGET_FILE:tandem_command> sim -- $<TARGET_FILE:test_kfd_beside_rocr>
		ENVIRONMENT OCL_ICD_VENDORS=$<TARGET_FILE:tandem_opencl> LD_LIBRARY_PATH=${TANDEM_NEWER_ROCR})
endif()
