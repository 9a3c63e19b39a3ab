target_sources(jfrkit_convert PRIVATE
  classify.c combine.c filter.c pattern.c reduce.c rename.c stack_map.c)
target_link_libraries(jfrkit_convert PRIVATE deps::pcre2 m)

jfrkit_unit_test(pattern_test SOURCES tests/pattern_test.c LINK jfrkit_convert)
