tandem_builtins(FILES atomics.cl memory.cl signal.cl work_item.cl TARGETS host)
tandem_builtins(FILES work_group.cl TARGETS host OPTIONS -fno-strict-aliasing)
tandem_builtins(FILES log.cl through_double.cl TARGETS host TYPES float)
tandem_builtins(FILES gamma.cl remainders.cl smoothstep.cl TARGETS host TYPES double)
tandem_builtins(FILES powers.cl rounding.cl TARGETS host TYPES float double)
tandem_builtins(FILES integer.cl TARGETS host TYPES char uchar short ushort int uint long ulong)
tandem_builtins(FILES prefetch.cl TARGETS host TYPES char uchar short ushort int uint long ulong float double)
tandem_builtins(FILES mul24.cl TARGETS host TYPES int)
tandem_builtins(FILES signed.cl TARGETS host TYPES int long)

# The other built-in functions are libclc's.
set(libclc ${PROJECT_BINARY_DIR}/${data_folder}/libclc-host.bc)
configure_file(${TANDEM_LIBCLC} ${libclc} COPYONLY)
install(FILES ${libclc} DESTINATION ${data_folder})
