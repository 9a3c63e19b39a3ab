jfrkit_layer(dataset USES base reader)

jfrkit_unit_test(dataset_time_point SOURCES tests/time_point_test.c LINK jfrkit_dataset)
jfrkit_python_test(dataset_scan tests/scan_test.py)
jfrkit_python_test(dataset_self_check tests/self_check_test.py)
