jfrkit_layer(page USES profile analysis LINK deps::deflate)

file(GLOB page_sources CONFIGURE_DEPENDS script/*)
set(template ${CMAKE_CURRENT_BINARY_DIR}/page_template.c)
add_custom_command(
  OUTPUT ${template}
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/script -DOUTPUT=${template}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${page_sources}
  COMMENT "Embedding the page")
target_sources(jfrkit_page PRIVATE ${template})

jfrkit_unit_test(page_payload_test SOURCES tests/payload_test.c LINK jfrkit_page)
jfrkit_python_test(page_input_test tests/page_input_test.py)

foreach(subject explore graph heatmap recording)
  jfrkit_command_test(page_${subject}_test LABELS browser
    COMMAND sh -c "command -v node >/dev/null || exit ${JFRKIT_TEST_SKIPPED} && exec node \"$0\""
            ${CMAKE_CURRENT_SOURCE_DIR}/tests/${subject}_test.js)
endforeach()
