tandem_test(layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
tandem_test(layers_catch_mistakes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mistakes.sh ${PROJECT_SOURCE_DIR})
