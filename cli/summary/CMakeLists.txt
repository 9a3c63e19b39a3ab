target_sources(jfrkit_program PRIVATE summary.c)

jfrkit_python_test(summary tests/summary_test.py)
jfrkit_python_test(summary_jdk tests/summary_jdk_test.py LABELS jvm)
