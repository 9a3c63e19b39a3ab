jfrkit_layer(writer USES base)

add_subdirectory(tests)
