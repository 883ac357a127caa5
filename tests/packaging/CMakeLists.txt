tandem_test(installed_prefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prefix.sh ${PROJECT_BINARY_DIR})

# Only so that the warnings and the linter see it.
add_library(outside_client OBJECT client/client.c)
