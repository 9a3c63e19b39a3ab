# The installed tree names no absolute path, so it can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/jfrkit)
install(TARGETS jfrkit_shared jfrkit_static EXPORT jfrkit)
list(TRANSFORM include_folders APPEND / OUTPUT_VARIABLE header_folders)
install(DIRECTORY ${header_folders} TYPE INCLUDE)

if(TARGET jfrkit_agent)
  install(TARGETS jfrkit_agent LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/agent/include/ TYPE INCLUDE)
  install(FILES ${PROJECT_BINARY_DIR}/share/jfrkit/jfrkit.jar
          DESTINATION ${CMAKE_INSTALL_DATADIR}/jfrkit)
  jfrkit_bundle(${JFRKIT_IBERTY})
endif()

install(EXPORT jfrkit NAMESPACE jfrkit:: FILE jfrkitConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(jfrkitConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/jfrkitConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(jfrkit.pc.in jfrkit.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/jfrkit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE THIRD-PARTY.md TYPE DOC)
install(FILES ${PROJECT_SOURCE_DIR}/compat/intended.ini DESTINATION ${CMAKE_INSTALL_DOCDIR}/compat)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC
        PATTERN CMakeFiles EXCLUDE PATTERN tests EXCLUDE)

# The licence of each library that is linked in, as the Debian package that holds it states it.
get_property(archives GLOBAL PROPERTY JFRKIT_BUNDLED_ARCHIVES)
foreach(archive ${archives})
  file(REAL_PATH ${archive} archive)
  execute_process(COMMAND dpkg-query --search ${archive} OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  if(EXISTS /usr/share/doc/${owner}/copyright)
    file(REAL_PATH /usr/share/doc/${owner}/copyright notice)
    install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party RENAME ${owner}.txt)
  elseif(NOT JFRKIT_PACKAGES) # make-tarball adds those of the packages that it unpacks.
    message(STATUS "No licence file found for ${archive}: add it if you pass this build on")
  endif()
endforeach()

if(NOT JFRKIT_PROGRAMS)
  return()
endif()

install(TARGETS jfr2flame jfrkit_program)

set(bash_folder ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completion/jfrkit.bash DESTINATION ${bash_folder} RENAME jfrkit)
install(FILES completion/jfrkit.bash DESTINATION ${bash_folder} RENAME jfr2flame)
install(FILES completion/jfrkit.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
        RENAME _jfrkit)

if(NOT CMAKE_CROSSCOMPILING AND NOT JFRKIT_SANITIZE)
  add_custom_command(OUTPUT man1/jfrkit.1
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/make-man-pages ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} man1
    DEPENDS jfr2flame jfrkit_program make-man-pages help-to-man.awk
    VERBATIM)
  add_custom_target(man_pages ALL DEPENDS man1/jfrkit.1)
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 TYPE MAN)
endif()
