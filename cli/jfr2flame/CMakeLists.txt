add_executable(jfr2flame
  arguments.c conversion.c directory.c earlier_output.c fleet.c fleet_plan.c load.c
  load_recordings.c main.c options.c output_formats.c probe.c settings.c sorted_inputs.c
  text_options.c)
target_link_libraries(jfr2flame PRIVATE jfrkit_cli deps::zlib)

foreach(subject arguments fleet limits otlp replacing text_input transform)
  jfrkit_python_test(jfr2flame_${subject} tests/${subject}_test.py)
endforeach()
jfrkit_python_test(jfr2flame_otlp_bindings tests/otlp_bindings_test.py LABELS slow)
jfrkit_python_test(jfr2flame_pprof tests/pprof_test.py LABELS slow)
jfrkit_python_test(jfr2flame_otlp_corpus tests/otlp_corpus_test.py LABELS corpus)
