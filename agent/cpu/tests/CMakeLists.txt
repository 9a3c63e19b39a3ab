# These tests cover the walker, preloading and all four engines, as they need the same programs.
function(profiled_program kind name source)
  if(kind STREQUAL "EXECUTABLE")
    add_executable(${name} programs/${source})
  else()
    add_library(${name} MODULE programs/${source})
  endif()
  target_include_directories(${name} PRIVATE ../../include ${PROJECT_SOURCE_DIR}/base/include)
  target_include_directories(${name} SYSTEM PRIVATE
                             ${JFRKIT_JDK_INCLUDE} ${JFRKIT_JDK_INCLUDE}/linux)
  target_compile_options(${name} PRIVATE -O2 -fno-optimize-sibling-calls -fomit-frame-pointer)
  target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/profiled
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/profiled)
endfunction()

profiled_program(EXECUTABLE profiled_brief_mallocs brief_mallocs.c)
profiled_program(MODULE profiled_plugin plugin.c)
profiled_program(EXECUTABLE profiled_plain plain.c)
profiled_program(EXECUTABLE profiled_plain_fixed plain.c)
set_target_properties(profiled_plain_fixed PROPERTIES POSITION_INDEPENDENT_CODE OFF)
# As one option, or CMake drops the second where a sanitizer's flags have it already.
target_compile_options(profiled_plain_fixed PRIVATE "SHELL:-fno-pie -fno-omit-frame-pointer")
target_link_options(profiled_plain_fixed PRIVATE -no-pie)

# A sanitized agent cannot be preloaded or put into a JVM, so the C programs are linked with it. They
# have the sanitizer's runtime but no instrumentation, which would change their frames.
if(JFRKIT_SANITIZE)
  foreach(program profiled_plain profiled_plain_fixed)
    target_compile_options(${program} PRIVATE -fno-sanitize=all)
    target_link_options(${program} PRIVATE -Wl,--no-as-needed -Wl,-z,now)
    target_link_libraries(${program} PRIVATE jfrkit_agent)
  endforeach()
  jfrkit_python_test(agent_plain_c plain_c_test.py)
  return()
endif()

profiled_program(MODULE profiled_doctor doctor.c)
profiled_program(MODULE profiled_workload workload.c)
target_compile_definitions(profiled_workload PRIVATE PLUGIN_PATH="$<TARGET_FILE:profiled_plugin>")

# The loader's first look at a symbol needs more stack than its threads have.
profiled_program(EXECUTABLE profiled_neighbor neighbor.c)
target_link_options(profiled_neighbor PRIVATE -Wl,-z,now)
profiled_program(EXECUTABLE profiled_neighbor_lazy neighbor.c)
target_link_options(profiled_neighbor_lazy PRIVATE -Wl,-z,lazy)

profiled_program(EXECUTABLE profiled_host host.c)
target_link_libraries(profiled_host PRIVATE jfrkit_agent)
find_library(JFRKIT_LIBJVM jvm PATHS ${JFRKIT_JDK_INCLUDE}/../lib/server NO_DEFAULT_PATH)
if(JFRKIT_LIBJVM)
  profiled_program(EXECUTABLE profiled_host_linked host.c)
  target_compile_definitions(profiled_host_linked PRIVATE LINKS_JVM)
  target_link_libraries(profiled_host_linked PRIVATE jfrkit_agent ${JFRKIT_LIBJVM})
endif()

jfrkit_python_test(agent_plain_c plain_c_test.py LABELS jvm)
jfrkit_python_test(agent_java_stacks java_stacks_test.py LABELS jvm)
jfrkit_python_test(agent_late_jvm late_jvm_test.py LABELS jvm)
jfrkit_python_test(agent_all_events all_events_test.py LABELS jvm slow)
jfrkit_python_test(agent_virtual_threads virtual_threads_test.py LABELS jvm slow)
jfrkit_python_test(agent_ceiling ceiling_test.py LABELS jvm slow)
jfrkit_python_test(agent_cpu_time cpu_time_test.py LABELS jvm slow)
jfrkit_python_test(agent_cpu_clock_time cpu_clock_time_test.py LABELS jvm slow optional)
jfrkit_python_test(agent_signals signals_test.py LABELS jvm slow)
# All of a user's processes share the quota of queued signals.
set_tests_properties(agent_signals PROPERTIES RUN_SERIAL TRUE)
jfrkit_python_test(agent_signals_privileged signals_privileged_test.py LABELS jvm slow optional)
jfrkit_python_test(agent_zero_vm zero_vm_test.py LABELS jvm slow)
jfrkit_python_test(agent_perf_events perf_events_test.py LABELS jvm optional)
jfrkit_python_test(agent_jfrconv jfrconv_test.py LABELS jvm slow optional)
jfrkit_python_test(agent_other_profiler other_profiler_test.py LABELS jvm slow optional)
foreach(release 8 11 21 25)
  jfrkit_command_test(agent_stacks_jdk${release} LABELS jvm slow
    COMMAND ${CMAKE_COMMAND} -E env PROFILED_JDK=${release}
            ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/java_stacks_test.py)
endforeach()
