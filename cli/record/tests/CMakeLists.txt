jfrkit_test_on_each_jdk(record record_test.py)

foreach(name later_jdk slow_listener)
  add_library(${name} MODULE ${name}.c)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
set(attach_test ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/attach_test.py)
jfrkit_command_test(record_attach_test LABELS jvm slow
                    COMMAND ${attach_test} Signals Starting LaterJdks)
# Not every system that runs tests allows mount namespaces.
jfrkit_command_test(record_container_test LABELS jvm optional COMMAND ${attach_test} Containers)
