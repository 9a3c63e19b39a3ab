jfrkit_layer(profile USES dataset LINK deps::pcre2)

jfrkit_unit_test(profile_model SOURCES tests/model_test.c LINK jfrkit_profile)
jfrkit_unit_test(profile_pattern SOURCES transform/tests/pattern_test.c LINK jfrkit_profile)
jfrkit_python_test(profile_kinds tests/kinds_test.py)
jfrkit_python_test(profile_labels tests/labels_test.py)
jfrkit_python_test(profile_oracle tests/oracle_test.py LABELS jvm)
jfrkit_python_test(profile_corpus tests/corpus_test.py LABELS corpus jvm)
