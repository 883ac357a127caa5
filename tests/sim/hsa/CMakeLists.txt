set(TANDEM_NEWER_ROCR "" CACHE PATH "A folder with the libhsa-runtime64.so.1 of ROCm 6, to test the virtual APU with")

add_executable(test_sim_runtimes runtimes.c)
target_link_libraries(test_sim_runtimes PRIVATE ${DISTRIBUTION_ROCR} util PkgConfig::cmocka)
add_dependencies(test_sim_runtimes sim_test_kernels tandem_sim tandem_command hsa_forward tandem_opencl)

# The library's own version is 1.5 in ROCm 5.2, and 1.13 in ROCm 6.1.
file(REAL_PATH ${DISTRIBUTION_ROCR} rocr_file)
string(REGEX REPLACE ".*\\.so\\.?" "" rocr_version ${rocr_file})

# Runs the program on `runtime` (rocr, newer_rocr or tandem). `target` is a chip, perhaps with -wave64.
function(runtime_test runtime target driver)
	set(name sim_on_${runtime}.${target}.${driver})
	if(runtime STREQUAL "rocr" AND driver MATCHES "iommu" AND rocr_version VERSION_GREATER_EQUAL 1.13)
		tandem_test(${name} COMMAND sh -c "echo 'ROCr 6.1 and later make no queue behind an IOMMU' && exit 77")
		return()
	endif()
	string(REPLACE "-wave64" "" chip ${target})
	set(tandem $<TARGET_FILE:tandem_command>)
	set(program $<TARGET_FILE:test_sim_runtimes>)
	if(runtime STREQUAL "tandem")
		set(command ${tandem} run -- ${program} tandem)
	elseif(runtime STREQUAL "newer_rocr")
		set(command env LD_LIBRARY_PATH=${TANDEM_NEWER_ROCR} ${program} rocr)
	else()
		set(command ${program} rocr)
	endif()
	if(runtime STREQUAL "tandem" OR NOT chip STREQUAL "gfx700") # ROCr refuses its code objects
		list(APPEND command ${code_folder}/${target}.1.co ${code_folder}/${target}.2.co)
	endif()
	tandem_test(${name} ${ARGN}
		COMMAND ${tandem} sim --gpu ${chip} --driver ${driver} --xnack off --fail-fast -- ${command})
endfunction()

foreach(runtime rocr tandem)
	runtime_test(${runtime} gfx902 linux-6.12)
	runtime_test(${runtime} gfx90c linux-6.1)
	runtime_test(${runtime} gfx90c mainline)
	runtime_test(${runtime} gfx801 linux-6.1)
	# gfx700 passes over the traps of plain clang.
	runtime_test(${runtime} gfx700 linux-6.1-iommu ENVIRONMENT TEST_SKIP=trap)
endforeach()

# What is skipped here is ROCr 5.2.3's own doing: see docs/virtual-apu.md.
runtime_test(rocr gfx90c linux-6.12)
runtime_test(rocr gfx801 linux-6.12 ENVIRONMENT TEST_SKIP=trap)
runtime_test(rocr gfx1035 linux-6.12 ENVIRONMENT TEST_SKIP=trap)
runtime_test(rocr gfx801 linux-6.1-iommu ENVIRONMENT TEST_SKIP=reload)
runtime_test(rocr gfx902 linux-6.1-iommu ENVIRONMENT TEST_SKIP=reload,trap)

runtime_test(tandem gfx90c linux-6.12 LABELS sanitize)
runtime_test(tandem gfx700 linux-6.12 ENVIRONMENT TEST_SKIP=trap)
foreach(target gfx801 gfx1035 gfx1035-wave64 gfx1103 gfx1103-wave64 gfx1151)
	runtime_test(tandem ${target} linux-6.12)
endforeach()
runtime_test(tandem gfx801 linux-6.1-iommu)
runtime_test(tandem gfx902 linux-6.1-iommu)
runtime_test(tandem gfx1103 linux-6.1)
runtime_test(tandem gfx1151 mainline)

# Code for a graphics card, on an APU that takes its name.
foreach(pair "gfx90c;gfx900;9.0.0" "gfx1150;gfx1100;11.0.0")
	list(POP_FRONT pair chip card version)
	tandem_test(sim_on_tandem_as_${card} DEVICES ${chip} ENVIRONMENT HSA_OVERRIDE_GFX_VERSION=${version}
		COMMAND $<TARGET_FILE:test_sim_runtimes> tandem ${code_folder}/${card}.1.co ${code_folder}/${card}.2.co)
endforeach()

if(TANDEM_NEWER_ROCR)
	foreach(target gfx90c gfx1035 gfx1035-wave64 gfx1103 gfx1103-wave64)
		runtime_test(newer_rocr ${target} linux-6.12)
	endforeach()
	runtime_test(newer_rocr gfx1151 mainline)
endif()

# A user's program may have a sanitizer that the virtual APU was built without.
if(NOT TANDEM_SANITIZE)
	foreach(sanitizer address thread)
		set(program test_sim_runtimes_${sanitizer})
		add_executable(${program} runtimes.c)
		target_compile_options(${program} PRIVATE -fsanitize=${sanitizer})
		target_link_options(${program} PRIVATE -fsanitize=${sanitizer})
		target_link_libraries(${program} PRIVATE ${DISTRIBUTION_ROCR} util PkgConfig::cmocka)
		# The runtime under it has none either, so only the program's own accesses can be judged.
		tandem_test(sim_under_${sanitizer}_sanitizer DEVICES gfx90c ENVIRONMENT TSAN_OPTIONS=ignore_noninstrumented_modules=1
			COMMAND $<TARGET_FILE:${program}> tandem ${code_folder}/gfx90c.1.co ${code_folder}/gfx90c.2.co)
	endforeach()
endif()
