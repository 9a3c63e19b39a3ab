cmake_minimum_required(VERSION 3.22)
project(jfrkit VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Record, read, shrink and convert JDK Flight Recorder files")

option(JFRKIT_PROGRAMS "Build the programs and the agent, beside the library" ${PROJECT_IS_TOP_LEVEL})
option(JFRKIT_STATIC_DEPENDENCIES "Link zlib and the like in, so that only glibc is needed to run"
       ${PROJECT_IS_TOP_LEVEL})
option(JFRKIT_TESTS "Build the tests" OFF)
option(JFRKIT_WERROR "Treat warnings as errors" OFF)
set(JFRKIT_SANITIZE "" CACHE STRING "Sanitizers, as -fsanitize takes them")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Libraries, below the prefix")
endif()

include(GNUInstallDirs)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Testing.cmake)

set(folders base reader writer)
if(JFRKIT_PROGRAMS)
  list(APPEND folders convert agent cli)
endif()
list(APPEND folders packaging)
foreach(folder ${folders})
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
