# jfrkit.jar. javac's own checks are its linter.
file(GLOB java_sources CONFIGURE_DEPENDS jfrkit/*.java)
set(jar ${PROJECT_BINARY_DIR}/share/jfrkit/jfrkit.jar)
set(jdk_programs ${JFRKIT_JDK_INCLUDE}/../bin)
add_custom_command(
  OUTPUT ${jar} DEPENDS ${java_sources} MANIFEST.MF COMMENT "Building jfrkit.jar"
  COMMAND ${CMAKE_COMMAND} -E rm -rf classes
  COMMAND ${CMAKE_COMMAND} -E make_directory classes ${PROJECT_BINARY_DIR}/share/jfrkit
  COMMAND ${jdk_programs}/javac -J-XX:TieredStopAtLevel=1 --release 8 -Xlint:all,-options
          -Xdoclint:all/protected $<$<BOOL:${JFRKIT_WERROR}>:-Werror> -d classes ${java_sources}
  COMMAND ${jdk_programs}/jar cfm ${jar} ${CMAKE_CURRENT_SOURCE_DIR}/MANIFEST.MF -C classes jfrkit
  COMMAND_EXPAND_LISTS)
add_custom_target(jfrkit_jar ALL DEPENDS ${jar})

if(TARGET jfrkit_agent_elf AND NOT JFRKIT_SANITIZE)
  jfrkit_python_test(agent_labels tests/labels_test.py LABELS jvm slow)
  jfrkit_python_test(agent_labels_servlet tests/servlet_test.py LABELS jvm slow)
  jfrkit_python_test(agent_labels_opentelemetry tests/opentelemetry_test.py LABELS jvm slow)
endif()
