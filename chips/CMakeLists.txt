add_library(chips STATIC apu.c)
set_target_properties(chips PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(chips PUBLIC util)
