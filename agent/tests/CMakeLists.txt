if(NOT JFRKIT_TESTS)
  return()
endif()

foreach(name options table candidates pressure session file)
  jfrkit_unit_test(agent_${name}_test SOURCES ${name}_test.c LINK jfrkit_agent_core)
endforeach()

# Lets the Java programs call the agent's C API.
add_library(agent_control MODULE control.c)
target_include_directories(agent_control PRIVATE ../include ../../base/include)
target_include_directories(agent_control SYSTEM PRIVATE
                           ${JFRKIT_JDK_INCLUDE} ${JFRKIT_JDK_INCLUDE}/linux)
target_link_libraries(agent_control PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(agent_control PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(agent_rival MODULE rival.c)
target_include_directories(agent_rival SYSTEM PRIVATE
                           ${JFRKIT_JDK_INCLUDE} ${JFRKIT_JDK_INCLUDE}/linux)
target_link_libraries(agent_rival PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(agent_rival PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

file(GLOB programs CONFIGURE_DEPENDS programs/*.java)
set(classes ${PROJECT_BINARY_DIR}/tests/agent-programs)
add_custom_command(
  OUTPUT ${classes}/Agent.class DEPENDS ${programs} COMMENT "Compiling the agent's test programs"
  COMMAND ${JFRKIT_JDK_INCLUDE}/../bin/javac --release 8 -Xlint:-options -encoding UTF-8
          -d ${classes} ${programs})
add_custom_target(agent_programs ALL DEPENDS ${classes}/Agent.class)

# NAME_test runs on the JDK on PATH, and the slow NAME_jdkN_test on each other one.
function(jfrkit_test_on_each_jdk name file)
  jfrkit_python_test(${name}_test ${file} LABELS jvm)
  foreach(release 11 21 25)
    jfrkit_command_test(${name}_jdk${release}_test LABELS jvm slow
      COMMAND env JFRKIT_TEST_JDK=${release}
              ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  endforeach()
endfunction()

foreach(name alloc live roots guest)
  jfrkit_test_on_each_jdk(agent_${name} ${name}_test.py)
endforeach()
jfrkit_python_test(agent_park_test park_test.py LABELS jvm slow)
jfrkit_python_test(agent_park_peer_test park_peer_test.py LABELS jvm slow optional)
jfrkit_python_test(agent_releases_test releases_test.py LABELS jvm slow)
jfrkit_python_test(agent_jfrconv_test jfrconv_test.py LABELS jvm slow optional)
jfrkit_python_test(agent_host_test host_test.py LABELS jvm slow)
jfrkit_python_test(agent_ring_test ring_test.py LABELS jvm slow)
jfrkit_python_test(agent_jfrsync_test jfrsync_test.py LABELS jvm slow)
foreach(release 8 25)
  jfrkit_command_test(agent_jfrsync_jdk${release}_test LABELS jvm slow
    COMMAND env JFRKIT_TEST_JDK=${release}
            ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/jfrsync_test.py)
endforeach()
jfrkit_python_test(agent_container_test container_test.py LABELS jvm slow optional)
jfrkit_python_test(agent_evidence_test evidence_test.py LABELS jvm slow)
jfrkit_command_test(agent_evidence_jdk25_test LABELS jvm slow
  COMMAND env JFRKIT_TEST_JDK=25 ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/evidence_test.py)
