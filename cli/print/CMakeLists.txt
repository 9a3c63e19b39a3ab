target_sources(jfrkit_program PRIVATE print.c)

jfrkit_python_test(print tests/print_test.py)
jfrkit_python_test(print_jdk tests/print_jdk_test.py LABELS jvm slow)
jfrkit_python_test(print_corpus tests/print_corpus_test.py LABELS jvm corpus)
