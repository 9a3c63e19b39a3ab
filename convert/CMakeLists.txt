jfrkit_layer(convert USES page LINK deps::protobuf_c deps::zlib)

find_program(JFRKIT_PROTOC_C protoc-c REQUIRED)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
foreach(schema otlp pprof)
  add_custom_command(
    OUTPUT ${generated}/${schema}.pb-c.c ${generated}/${schema}.pb-c.h
    COMMAND ${JFRKIT_PROTOC_C} --c_out=${generated} -I${CMAKE_CURRENT_SOURCE_DIR}/formats
            ${schema}.proto
    DEPENDS formats/${schema}.proto)
  target_sources(jfrkit_convert PRIVATE ${generated}/${schema}.pb-c.c)
endforeach()
target_include_directories(jfrkit_convert SYSTEM PRIVATE ${generated})

foreach(subject limits otlp rejoin terminal text_input transform)
  jfrkit_python_test(convert_${subject} tests/${subject}_test.py)
endforeach()
jfrkit_python_test(convert_otlp_bindings tests/otlp_bindings_test.py LABELS slow)
jfrkit_python_test(convert_pprof tests/pprof_test.py LABELS slow)
jfrkit_python_test(convert_otlp_servers tests/otlp_servers_test.py LABELS slow)
jfrkit_python_test(convert_otlp_corpus tests/otlp_corpus_test.py LABELS corpus)
