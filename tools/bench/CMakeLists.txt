add_library(bench STATIC
	command.c comparison.c drivers.c programs.c readings.c report.c rows.c session.c trial.c
	allocations.c builds.c channels.c flag.c growth.c growth_hsa.c kernels.c launches.c rectangles.c start_up.c
)
target_link_libraries(bench PRIVATE tandem util_opencl PkgConfig::jansson m)
tandem_embed(bench channels.cl)
tandem_embed(bench flag.cl)
tandem_embed(bench kernels.cl)
# The kernels' references must round as the kernels do.
target_compile_options(bench PRIVATE -ffp-contract=off)

add_executable(tandem-first-result first_result.c)
target_link_libraries(tandem-first-result PRIVATE util_opencl)
tandem_place(tandem-first-result libexec/tandem)
add_dependencies(bench tandem-first-result)

add_library(tandem-meter MODULE meter.c)
tandem_place(tandem-meter lib/tandem)
add_dependencies(bench tandem-meter)
