jfrkit_python_test(python_package tests/package_test.py LABELS slow TIMEOUT 900)
jfrkit_python_test(python_spark ../examples/spark/tests/spark_test.py LABELS slow jvm TIMEOUT 600)
set_tests_properties(python_package PROPERTIES RESOURCE_LOCK release_build)
