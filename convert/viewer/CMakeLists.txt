file(GLOB page_sources CONFIGURE_DEPENDS page/*)
set(template ${CMAKE_CURRENT_BINARY_DIR}/page_template.c)
add_custom_command(
  OUTPUT ${template}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page -DOUTPUT=${template}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page_sources}
  COMMENT "Embedding the page")
# A generated file must be compiled in the folder that makes it.
add_library(jfrkit_page_template OBJECT ${template})
target_link_libraries(jfrkit_page_template PRIVATE jfrkit_base)
target_include_directories(jfrkit_page_template PRIVATE ${PROJECT_SOURCE_DIR}/reader/include)

target_sources(jfrkit_convert PRIVATE parts.c payload.c read_blocks.c read_head.c read_html.c
               write_blocks.c write_head.c write_html.c $<TARGET_OBJECTS:jfrkit_page_template>)
target_link_libraries(jfrkit_convert PUBLIC deps::deflate)

jfrkit_unit_test(page_payload_test SOURCES tests/payload_test.c LINK jfrkit_convert)
jfrkit_python_test(page_input_test tests/page_input_test.py)

foreach(subject explore graph heatmap recording)
  jfrkit_command_test(page_${subject}_test LABELS browser
    COMMAND sh -c "command -v node >/dev/null || exit ${JFRKIT_TEST_SKIPPED} && exec node \"$0\""
            ${CMAKE_CURRENT_SOURCE_DIR}/tests/${subject}_test.js)
endforeach()
