# compat/run itself is a step of CI. Its test may have to build the release first.
jfrkit_python_test(judge_test tests/judge_test.py LABELS slow jvm TIMEOUT 1500)
