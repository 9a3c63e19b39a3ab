# A project of its own. It uses an installed jfrkit, or with -DJFRKIT_GIT_URL=URL fetches one.
cmake_minimum_required(VERSION 3.22)
project(jfrkit_examples LANGUAGES C)

if(JFRKIT_GIT_URL)
  include(FetchContent)
  set(JFRKIT_GIT_TAG main CACHE STRING "The branch, tag or commit to fetch")
  FetchContent_Declare(jfrkit GIT_REPOSITORY ${JFRKIT_GIT_URL} GIT_TAG ${JFRKIT_GIT_TAG})
  FetchContent_MakeAvailable(jfrkit)
elseif(NOT TARGET jfrkit::jfrkit)
  find_package(jfrkit REQUIRED)
endif()

add_executable(read_events read_events.c)
target_link_libraries(read_events PRIVATE jfrkit::jfrkit)

add_executable(write_events write_events.c)
target_link_libraries(write_events PRIVATE jfrkit::static)

foreach(example count_events shrink_recording)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE jfrkit::jfrkit)
endforeach()

if(JFRKIT_CONVERT OR NOT JFRKIT_GIT_URL)
  add_executable(flame_graph flame_graph.c)
  target_link_libraries(flame_graph PRIVATE jfrkit::static)
endif()
