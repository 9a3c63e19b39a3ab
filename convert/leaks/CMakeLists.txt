target_sources(jfrkit_convert PRIVATE
  advice.c analysis.c describe.c gather.c paths.c rank.c report_json.c report_text.c retained.c
  snapshots.c stacks.c trend.c wording.c)
jfrkit_unit_test(leaks_trend SOURCES tests/trend_test.c LINK jfrkit_convert)
