add_library(runtime_loader OBJECT code_object.c debugger.c definition.c executable.c extension.c handle.c
	host_libraries.c image.c lines.c linkage.c metadata.c reader.c serialized.c symbol.c target.c)
target_link_libraries(runtime_loader PUBLIC util util_seal util_source_line PkgConfig::elf PkgConfig::msgpack PkgConfig::xxhash)
