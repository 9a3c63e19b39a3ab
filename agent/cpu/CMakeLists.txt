if(NOT TARGET jfrkit_agent_elf)
  return() # Not x86-64.
endif()

target_sources(jfrkit_agent_core PRIVATE
  check.c cpu.c periods.c quotas.c signal_hooks.c signals.c thread_status.c timers.c wall.c)

if(JFRKIT_TESTS)
  add_subdirectory(tests)
endif()
