# How tests are declared. Their labels:
#   slow, corpus  run in CI only; a corpus test needs the public recordings
#   jvm, browser  start that tool, and do not run again under the sanitizers
#   optional      may be skipped even in CI, for want of a peer
if(JFRKIT_TESTS)
  enable_testing()
  jfrkit_dependency(cmocka cmocka SHARED)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
endif()

set(JFRKIT_TEST_SKIPPED 77)

# jfrkit_command_test(NAME COMMAND program argument... [LABELS label...] [TIMEOUT seconds])
# The command finds the programs in $JFRKIT_BIN, the libraries in $JFRKIT_LIB and the recordings in
# $JFRKIT_TESTDATA. It exits with 77 to show as skipped.
function(jfrkit_command_test name)
  if(NOT JFRKIT_TESTS)
    return()
  endif()
  cmake_parse_arguments(test "" "TIMEOUT" "COMMAND;LABELS" ${ARGN})
  if(NOT test_TIMEOUT)
    set(test_TIMEOUT 300)
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set(environment
      JFRKIT_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
      JFRKIT_LIB=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
      JFRKIT_TESTDATA=${PROJECT_SOURCE_DIR}/testdata
      JFRKIT_SANITIZE=${JFRKIT_SANITIZE}
      PYTHONPATH=${PROJECT_SOURCE_DIR}/testing
      PYTHONDONTWRITEBYTECODE=1)
  set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" TIMEOUT ${test_TIMEOUT}
                       SKIP_RETURN_CODE ${JFRKIT_TEST_SKIPPED} ENVIRONMENT "${environment}")
endfunction()

# jfrkit_unit_test(NAME SOURCES file... LINK target... [LABELS label...]): a cmocka program.
function(jfrkit_unit_test name)
  if(NOT JFRKIT_TESTS)
    return()
  endif()
  cmake_parse_arguments(test "" "" "SOURCES;LINK;LABELS" ${ARGN})
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE ${test_LINK} deps::cmocka)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  jfrkit_command_test(${name} COMMAND ${name} LABELS ${test_LABELS})
endfunction()

# jfrkit_python_test(NAME FILE [LABELS label...] [TIMEOUT seconds]): a unittest file, which ends
# with harness.main().
function(jfrkit_python_test name file)
  jfrkit_command_test(${name} COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/${file}
                      ${ARGN})
endfunction()
