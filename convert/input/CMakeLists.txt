target_sources(jfrkit_convert PRIVATE
  chunk_messages.c event_filter.c input_files.c lanes.c messages.c repeats.c streams.c
  self_check.c time_point.c time_range.c walk.c)

jfrkit_unit_test(input_time_point SOURCES tests/time_point_test.c LINK jfrkit_convert)
jfrkit_python_test(input_self_check tests/self_check_test.py)
jfrkit_python_test(input_walk tests/walk_test.py)
