add_library(jfrkit_writer STATIC
  builtins.c catalog.c chunk.c constants.c destination.c metadata.c type_rules.c values.c writer.c)
target_include_directories(jfrkit_writer PUBLIC include)
target_link_libraries(jfrkit_writer PUBLIC jfrkit_base)

add_subdirectory(tests)
