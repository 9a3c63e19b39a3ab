jfrkit_unit_test(agent_malloc_blocks SOURCES blocks_test.c ../blocks.c)

if(NOT JFRKIT_SANITIZE) # A sanitizer has its own allocator, and refuses RTLD_DEEPBIND.
  jfrkit_python_test(agent_hooks_test hooks_test.py)
endif()
jfrkit_python_test(agent_ffm_test ffm_test.py LABELS jvm slow)
jfrkit_python_test(agent_hooks_async_profiler_test async_profiler_test.py
                   LABELS jvm slow optional)
