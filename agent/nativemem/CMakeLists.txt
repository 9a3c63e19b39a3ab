if(NOT TARGET jfrkit_agent_elf)
  return() # Not x86-64.
endif()

target_sources(jfrkit_agent_core PRIVATE blocks.c nativemem.c)

jfrkit_unit_test(agent_malloc_blocks SOURCES tests/test_blocks.c blocks.c)

if(NOT JFRKIT_SANITIZE) # A sanitizer has its own allocator, and refuses RTLD_DEEPBIND.
  jfrkit_python_test(agent_hooks_test tests/hooks_test.py)
endif()
jfrkit_python_test(agent_ffm_test tests/ffm_test.py LABELS jvm slow)
jfrkit_python_test(agent_hooks_async_profiler_test tests/async_profiler_test.py
                   LABELS jvm slow optional)
