add_subdirectory(support)
add_subdirectory(jfr2flame)

# A subcommand's folder adds its sources to this program: target_sources(jfrkit_program PRIVATE ...).
add_executable(jfrkit_program jfrkit/main.c)
set_target_properties(jfrkit_program PROPERTIES OUTPUT_NAME jfrkit)
target_link_libraries(jfrkit_program PRIVATE jfrkit_cli)

foreach(command shrink leaks summary print metadata table record)
  add_subdirectory(${command})
endforeach()
