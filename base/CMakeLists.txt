jfrkit_layer(base)
target_include_directories(jfrkit_base PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(jfrkit_base PRIVATE JFRKIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(jfrkit_base PUBLIC Threads::Threads m
                      PRIVATE deps::zlib deps::lz4 deps::zstd deps::xxhash deps::lzma deps::bzip2
                              ${CMAKE_DL_LIBS})
jfrkit_unit_test(base_json SOURCES tests/json_test.c LINK jfrkit_base)
jfrkit_unit_test(base_tables SOURCES tests/tables_test.c LINK jfrkit_base)
jfrkit_unit_test(base_units SOURCES tests/units_test.c LINK jfrkit_base)
jfrkit_unit_test(base_varint SOURCES tests/varint_test.c LINK jfrkit_base)
