target_sources(jfrkit_agent_core PRIVATE locks.c park.c)
