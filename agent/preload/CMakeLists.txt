target_sources(jfrkit_agent PRIVATE preload.c)
