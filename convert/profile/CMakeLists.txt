target_sources(jfrkit_convert PRIVATE names.c path_order.c profile.c)
