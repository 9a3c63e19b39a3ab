target_sources(jfrkit_program PRIVATE table.c)

jfrkit_python_test(table tests/table_test.py)
jfrkit_python_test(table_duckdb tests/duckdb_test.py LABELS slow)
