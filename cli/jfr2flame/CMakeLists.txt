add_executable(jfr2flame
  arguments.c conversion.c fleet.c fleet_plan.c load.c load_recordings.c main.c options.c
  output_formats.c probe.c settings.c)
target_link_libraries(jfr2flame PRIVATE jfrkit_cli)
install(TARGETS jfr2flame)
if(EXISTS ${PROJECT_SOURCE_DIR}/convert/leaks/CMakeLists.txt)
  target_compile_definitions(jfr2flame PRIVATE HAS_LEAKS=1)
else()
  target_compile_definitions(jfr2flame PRIVATE HAS_LEAKS=0)
endif()
