add_library(jfrkit_cli STATIC console.c heap.c help.c inputs.c options.c outputs.c report.c values.c)
target_link_libraries(jfrkit_cli PUBLIC jfrkit_convert m)

jfrkit_unit_test(cli_options_test SOURCES tests/options_test.c LINK jfrkit_cli)
