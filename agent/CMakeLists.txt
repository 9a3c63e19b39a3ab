include(FindJdkHeaders.cmake)
if(NOT JFRKIT_JDK_INCLUDE)
  message(STATUS "No JDK found, so the agent is left out: install one, or set JAVA_HOME")
  return()
endif()

# Objects rather than an archive, since nothing refers strongly to the optional engines.
add_library(jfrkit_agent_core OBJECT
  heap/candidates.c heap/chains.c heap/collections.c heap/fields.c heap/live.c heap/roots.c
  heap/sampler.c heap/snapshot.c
  process/clock.c process/descriptors.c process/jvm.c process/start_time.c process/tasks.c process/wakeup.c
  process/write_signals.c
  recording/constants.c recording/events.c recording/file.c recording/lifecycle.c recording/lost.c
  recording/method_ids.c recording/names.c recording/posted.c recording/queue.c recording/schema.c
  recording/settings.c recording/table.c recording/threads.c recording/traces.c
  session/arrival.c session/ceiling.c session/commands.c session/engines.c session/entry.c
  session/gate.c session/options.c session/recorder.c session/session.c)
target_include_directories(jfrkit_agent_core PUBLIC include)
target_include_directories(jfrkit_agent_core SYSTEM PUBLIC
                           ${JFRKIT_JDK_INCLUDE} ${JFRKIT_JDK_INCLUDE}/linux)
# A signal handler finds every page cold, so it saves that of the PLT.
target_compile_options(jfrkit_agent_core PRIVATE -fno-plt)
target_link_libraries(jfrkit_agent_core PUBLIC jfrkit_writer jfrkit_base ${CMAKE_DL_LIBS} m)

add_library(jfrkit_agent SHARED)
target_include_directories(jfrkit_agent INTERFACE include ../base/include)
target_link_libraries(jfrkit_agent PRIVATE jfrkit_agent_core)
# Bound at load and to itself: signal handlers never enter the loader, and two copies stay apart.
target_link_options(jfrkit_agent PRIVATE
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -Wl,-Bsymbolic -Wl,-z,now)
set_target_properties(jfrkit_agent PROPERTIES OUTPUT_NAME jfrkit-agent
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

foreach(folder native walker cpu locks nativemem preload tests)
  add_subdirectory(${folder})
endforeach()
