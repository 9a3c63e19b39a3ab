target_sources(jfrkit_program PRIVATE metadata.c)

jfrkit_python_test(metadata tests/metadata_test.py)
