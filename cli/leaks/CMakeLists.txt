target_sources(jfrkit_program PRIVATE leaks.c)

jfrkit_python_test(leaks tests/leaks_test.py)
jfrkit_python_test(leaks_compile_load tests/compile_load_test.py LABELS jvm slow)
jfrkit_python_test(leaks_corpus tests/leaks_corpus_test.py LABELS corpus)
