# Each folder adds its own sources and tests to this one library.
add_library(jfrkit_convert STATIC)
target_link_libraries(jfrkit_convert PUBLIC jfrkit_base jfrkit_reader jfrkit_writer m)

foreach(folder input profile transform formats viewer shrink reports leaks)
  add_subdirectory(${folder})
endforeach()
