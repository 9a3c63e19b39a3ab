jfrkit_layer(analysis USES dataset profile)
target_link_libraries(jfrkit_analysis PUBLIC deps::sqlite m)
jfrkit_embed_sql(jfrkit_analysis known_column_lists sql known_columns.txt)
jfrkit_embed_sql(jfrkit_analysis view_files views/queries)
jfrkit_embed_sql(jfrkit_analysis view_clauses views/with)

jfrkit_python_test(summary tests/summary_test.py)
jfrkit_python_test(summary_jdk tests/summary_jdk_test.py LABELS jvm)

jfrkit_python_test(metadata tests/metadata_test.py)
jfrkit_python_test(print tests/print_test.py)
jfrkit_python_test(print_jdk tests/print_jdk_test.py LABELS jvm slow)
jfrkit_python_test(print_corpus tests/print_corpus_test.py LABELS jvm corpus)

jfrkit_python_test(compare compare/tests/compare_test.py)

jfrkit_python_test(table tests/table_test.py)
jfrkit_python_test(table_duckdb tests/duckdb_test.py LABELS slow)

jfrkit_embed_sql(jfrkit_analysis rule_files rules)
jfrkit_python_test(analyze analyze/tests/analyze_test.py)
jfrkit_python_test(analyze_problems rules/tests/problems_test.py)

jfrkit_unit_test(leaks_trend SOURCES leaks/tests/trend_test.c LINK jfrkit_analysis)
jfrkit_python_test(leaks leaks/tests/leaks_test.py)
jfrkit_python_test(leaks_compile_load leaks/tests/compile_load_test.py LABELS jvm slow)
jfrkit_python_test(leaks_tomcat leaks/tests/tomcat_test.py LABELS jvm slow)
jfrkit_python_test(leaks_corpus leaks/tests/leaks_corpus_test.py LABELS corpus)

jfrkit_python_test(fleet tests/fleet_test.py LABELS slow)
jfrkit_unit_test(arrow_stream SOURCES arrow/tests/stream_test.c LINK jfrkit_analysis)

jfrkit_python_test(sql sql/tests/sql_test.py)
jfrkit_python_test(views views/tests/views_test.py)
jfrkit_python_test(views_corpus views/tests/views_corpus_test.py LABELS jvm corpus)
