target_sources(jfrkit_program PRIVATE
  attach.c delivery.c jvm_flags.c perf_data.c process_files.c record.c remote.c target.c)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(jfrkit_program PRIVATE JFRKIT_BIN_TO_LIB="${bin_to_lib}")

if(TARGET jfrkit_agent AND JFRKIT_TESTS)
  jfrkit_test_on_each_jdk(record tests/record_test.py)

  foreach(name later_jdk slow_listener)
    add_library(${name} MODULE tests/${name}.c)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  endforeach()
  set(attach_test ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/tests/attach_test.py)
  jfrkit_command_test(record_attach_test LABELS jvm slow
                      COMMAND ${attach_test} Signals Starting LaterJdks)
  # Not every system that runs tests allows mount namespaces.
  jfrkit_command_test(record_container_test LABELS jvm optional COMMAND ${attach_test} Containers)
endif()
