target_sources(jfrkit_convert PRIVATE ../input/event_filter.c)
