jfrkit_layer(shrink USES dataset writer LINK deps::xxhash)

jfrkit_unit_test(shrink_rules_test SOURCES tests/rules_test.c LINK jfrkit_shrink)
jfrkit_python_test(shrink_command_test tests/command_test.py)
jfrkit_python_test(shrink_odd_values_test tests/odd_values_test.py)
jfrkit_python_test(shrink_jdk_test tests/jdk_test.py LABELS jvm)
jfrkit_python_test(shrink_scrub_test tests/scrub_test.py LABELS jvm slow)
jfrkit_python_test(shrink_corpus_test tests/corpus_test.py LABELS jvm corpus)
