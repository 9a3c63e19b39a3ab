# The lock engine needs these on every processor.
target_sources(jfrkit_agent_core PRIVATE probe_class.c vm_structs.c)

if(NOT TARGET jfrkit_agent_elf)
  return() # Not x86-64.
endif()

target_sources(jfrkit_agent_core PRIVATE
  code_cache.c engine.c guard.c hotspot.c java_frames.c java_threads.c loader_watch.c methods.c
  native_step.c ring.c sample_writer.c sampler.c site_store.c sites.c stub_names.c
  thread_stacks.c threads.c top_frame.c walk.c)

jfrkit_unit_test(agent_walker SOURCES tests/test_walker.c LINK jfrkit_agent_core)
jfrkit_unit_test(agent_newer_jdks_test SOURCES tests/newer_jdks_test.c LINK jfrkit_agent_core)
