tandem_test(installed_prefix COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prefix.sh ${PROJECT_BINARY_DIR})

# Only so that the warnings and the linter see it.
add_library(outside_client OBJECT client/client.c)

tandem_test(missing_packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/missing.sh ${PROJECT_SOURCE_DIR})
tandem_test(bundle COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bundle.sh ${PROJECT_BINARY_DIR} LABELS long SERIAL TIMEOUT 600)
