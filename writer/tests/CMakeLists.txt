if(NOT JFRKIT_TESTS)
  return()
endif()

add_executable(sample_recording sample_recording.c)
target_link_libraries(sample_recording PRIVATE jfrkit_writer)
set_target_properties(sample_recording PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
