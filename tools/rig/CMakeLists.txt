add_library(rig STATIC footprint.c rig.c rig_hsa.c rig_opencl.c scenario.c subject.c)
target_compile_definitions(rig PUBLIC CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(rig PUBLIC tandem util_opencl PkgConfig::jansson)
