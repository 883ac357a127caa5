add_library(runtime_kfd OBJECT apu.c diagnosis.c driver.c)
target_compile_definitions(runtime_kfd PRIVATE THUNK_VERSION="${hsakmt_VERSION}")
target_link_libraries(runtime_kfd PUBLIC util PkgConfig::hsakmt PkgConfig::drm)
