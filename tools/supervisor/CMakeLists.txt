add_library(supervisor STATIC report_file.c supervise.c terminal.c)
target_link_libraries(supervisor PUBLIC rig PRIVATE sim_launch PkgConfig::xxhash)
