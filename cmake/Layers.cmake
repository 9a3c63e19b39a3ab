# jfrkit_sources(VARIABLE): every C file in and below the current folder, but for tests.
function(jfrkit_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
  list(FILTER sources EXCLUDE REGEX "(^|/)tests/")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# jfrkit_layer(NAME [USES layer...] [LINK library...]): the current folder as the library
# jfrkit_NAME. Its public headers, if it has any, are in include/.
function(jfrkit_layer name)
  cmake_parse_arguments(layer "" "" "USES;LINK" ${ARGN})
  jfrkit_sources(sources)
  add_library(jfrkit_${name} STATIC ${sources})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    target_include_directories(jfrkit_${name} PUBLIC include)
  endif()
  list(TRANSFORM layer_USES PREPEND jfrkit_)
  target_link_libraries(jfrkit_${name} PUBLIC ${layer_USES} PRIVATE ${layer_LINK})
endfunction()

# jfrkit_embed_sql(TARGET SYMBOL FOLDER [PATTERN]): the folder's *.sql files, in the order of their
# names, as `const sql_file SYMBOL[]`.
function(jfrkit_embed_sql target symbol folder)
  set(pattern *.sql)
  if(ARGN)
    set(pattern ${ARGN})
  endif()
  file(GLOB files CONFIGURE_DEPENDS ${folder}/${pattern})
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedText.cmake)
  add_custom_command(OUTPUT ${output} DEPENDS ${files} ${script} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSYMBOL=${symbol}
                             "-DFILES=${files}" -P ${script})
  target_sources(${target} PRIVATE ${output})
endfunction()
