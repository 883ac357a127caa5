add_library(tandem_python MODULE binding.c)
set_target_properties(tandem_python PROPERTIES OUTPUT_NAME tandem-python)
target_link_libraries(tandem_python PRIVATE PkgConfig::opencl)
tandem_place(tandem_python lib/tandem/python/tandem)

file(GLOB files CONFIGURE_DEPENDS tandem/*.py tandem/py.typed)
tandem_place_files(lib/tandem/python/tandem ${files})
