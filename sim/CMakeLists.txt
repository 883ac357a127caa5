add_subdirectory(isa)

add_library(sim_settings STATIC profile.c settings.c)
set_target_properties(sim_settings PROPERTIES C_VISIBILITY_PRESET hidden)

# What `tandem sim` links.
add_library(sim_launch STATIC launch/launch.c launch/topology.c)
target_link_libraries(sim_launch PUBLIC sim_settings util)

add_library(tandem_sim_device MODULE
	code_lines.c
	session.c
	cp/bus.c
	cp/clock.c
	cp/dispatch.c
	cp/doorbell.c
	cp/events.c
	cp/faults.c
	cp/fences.c
	cp/gpu.c
	cp/interrupts.c
	cp/kernel_name.c
	cp/packet.c
	cp/pm4.c
	cp/preemption.c
	cp/queue.c
	cp/scheduler.c
	cp/scratch.c
	cp/slots.c
	cp/stalls.c
	kfd/backing.c
	kfd/buffers.c
	kfd/device.c
	kfd/dmabuf.c
	kfd/drm.c
	kfd/gem.c
	kfd/ioctl.c
	kfd/queues.c
	kfd/svm.c
	memory/icache.c
	memory/l2.c
	memory/memory.c
	memory/page_table.c
)
set_target_properties(tandem_sim_device PROPERTIES OUTPUT_NAME tandem-sim-device C_VISIBILITY_PRESET hidden)
target_link_libraries(tandem_sim_device PRIVATE kfd_ioctl_header sim_isa sim_settings util util_source_line m)
tandem_place(tandem_sim_device lib/tandem)

# It is preloaded into every process, shells and compilers too, and so is never built with a sanitizer.
add_library(tandem_sim MODULE preload/inheritance.c preload/preload.c)
set_target_properties(tandem_sim PROPERTIES OUTPUT_NAME tandem-sim C_VISIBILITY_PRESET hidden LINK_OPTIONS "")
target_compile_options(tandem_sim PRIVATE -fno-sanitize=all)
target_link_libraries(tandem_sim PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(tandem_sim tandem_sim_device)
tandem_place(tandem_sim lib/tandem)
