find_program(JFRKIT_PROTOC_C protoc-c REQUIRED)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
foreach(schema otlp pprof)
  add_custom_command(
    OUTPUT ${generated}/${schema}.pb-c.c ${generated}/${schema}.pb-c.h
    COMMAND ${JFRKIT_PROTOC_C} --c_out=${generated} -I${CMAKE_CURRENT_SOURCE_DIR} ${schema}.proto
    DEPENDS ${schema}.proto)
endforeach()
add_library(jfrkit_schemas STATIC ${generated}/otlp.pb-c.c ${generated}/pprof.pb-c.c)
target_include_directories(jfrkit_schemas SYSTEM PUBLIC ${generated})
target_link_libraries(jfrkit_schemas PUBLIC deps::protobuf_c)

target_sources(jfrkit_convert PRIVATE
  collapsed.c collapsed_input.c collapsed_lines.c foreign_page.c location_table.c
  moment_groups.c otlp.c otlp_body.c otlp_messages.c otlp_resource.c pprof.c proto_json.c
  proto_stream.c series.c text_frames.c text_input.c text_lines.c text_source.c)
target_link_libraries(jfrkit_convert PRIVATE jfrkit_schemas deps::zlib m)
