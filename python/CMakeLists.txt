jfrkit_python_test(python_package tests/package_test.py LABELS slow TIMEOUT 900)
jfrkit_python_test(python_spark ../examples/spark/tests/spark_test.py LABELS slow jvm TIMEOUT 600)
