if(NOT TARGET jfrkit_agent_elf)
  return() # Not x86-64.
endif()

target_sources(jfrkit_agent_core PRIVATE blocks.c nativemem.c)

jfrkit_unit_test(agent_malloc_blocks SOURCES tests/test_blocks.c blocks.c)
