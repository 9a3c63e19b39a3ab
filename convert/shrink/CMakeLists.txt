target_sources(jfrkit_convert PRIVATE
  batch.c emit.c encode.c numbering.c order.c part.c plan.c selection.c shrink.c sizes.c survey.c
  transcribe_constants.c transcribe_values.c type_ids.c type_specs.c)
target_link_libraries(jfrkit_convert PRIVATE deps::xxhash)

jfrkit_unit_test(shrink_rules_test SOURCES tests/rules_test.c LINK jfrkit_convert)
