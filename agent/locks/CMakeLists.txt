target_sources(jfrkit_agent_core PRIVATE locks.c native_method.c park.c)
