if(NOT JFRKIT_TESTS)
  return()
endif()

add_executable(sample_recording sample_recording.c)
target_link_libraries(sample_recording PRIVATE jfrkit_writer)
set_target_properties(sample_recording PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

foreach(subject constants output property types)
  jfrkit_unit_test(writer_${subject}_test SOURCES ${subject}_test.c
                   LINK jfrkit_writer jfrkit_reader)
endforeach()
target_link_options(writer_output_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)

jfrkit_python_test(writer_jdk_test jdk_test.py LABELS jvm)
jfrkit_python_test(writer_every_jdk_test every_jdk_test.py LABELS jvm slow)
