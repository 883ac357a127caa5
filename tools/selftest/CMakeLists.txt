add_library(selftest STATIC command.c hsa_steps.c kernel_steps.c report.c steps.c)
target_link_libraries(selftest PRIVATE sim_launch stress supervisor)
