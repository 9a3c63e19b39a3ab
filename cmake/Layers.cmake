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
