target_sources(jfrkit_convert PRIVATE
  input_files.c lanes.c messages.c repeats.c streams.c time_point.c time_range.c walk.c)
