jfrkit_layer(page USES profile analysis LINK deps::deflate)

find_program(ESBUILD esbuild REQUIRED)
file(GLOB page_sources CONFIGURE_DEPENDS script/*)
set(template ${CMAKE_CURRENT_BINARY_DIR}/page_template.c)
add_custom_command(
  OUTPUT ${template}
  BYPRODUCTS main.js style.css
  COMMAND ${ESBUILD} main.js style.css --bundle --minify --format=esm --target=es2022
          --log-level=warning --outdir=${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -DBUNDLE=${CMAKE_CURRENT_BINARY_DIR} -DOUTPUT=${template} -P ../embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/script
  DEPENDS embed.cmake ${page_sources}
  COMMENT "Bundling the page")
target_sources(jfrkit_page PRIVATE ${template})

jfrkit_unit_test(page_payload_test SOURCES tests/payload_test.c LINK jfrkit_page)
jfrkit_python_test(page_input_test tests/page_input_test.py)

function(browser_test subject)
  jfrkit_command_test(page_${subject}_test LABELS browser ${ARGN}
    COMMAND sh -c "command -v node >/dev/null || exit ${JFRKIT_TEST_SKIPPED} && exec node \"$0\""
            ${CMAKE_CURRENT_SOURCE_DIR}/tests/${subject}_test.js)
endfunction()
foreach(subject explore graph heatmap)
  browser_test(${subject})
endforeach()
foreach(subject faults firefox overview recording time)
  browser_test(${subject} slow)
endforeach()
