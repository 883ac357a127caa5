# Programs that were built for other chips and with other compilers. docs/rocm.md has what they show.
tandem_test(clients_override COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/override.sh $<TARGET_FILE:tandem_command>)
foreach(name openmp openacc rocrand rocprim)
	tandem_test(clients_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/client.sh $<TARGET_FILE:tandem_command> ${name}
		LABELS long TIMEOUT 600)
endforeach()
