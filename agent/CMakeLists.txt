include(FindJdkHeaders.cmake)
if(NOT JFRKIT_JDK_INCLUDE)
  message(STATUS "No JDK found, so the agent is left out: install one, or set JAVA_HOME")
  return()
endif()

jfrkit_sources(sources)
list(REMOVE_ITEM sources session/preload.c)
# The parsers of ELF files are a library of their own, for the fuzzers.
set(elf_sources native/elf_symbols.c unwind/eh_frame.c)
list(REMOVE_ITEM sources ${elf_sources})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|aarch64|arm64)$")
  find_library(JFRKIT_IBERTY NAMES libiberty.a REQUIRED)
  add_library(jfrkit_agent_elf STATIC ${elf_sources})
  target_link_libraries(jfrkit_agent_elf PUBLIC jfrkit_base ${JFRKIT_IBERTY})
else()
  # Only the heap and lock engines do without arch/.
  list(FILTER sources EXCLUDE REGEX "^(cpu|native|nativemem|sampling|unwind)/")
  list(FILTER sources EXCLUDE REGEX "^os/(guard|quotas|thread_status)")
  list(FILTER sources EXCLUDE REGEX "^hotspot/(code_cache|hotspot|methods|objects|stub_names|virtual_threads)")
endif()

# Objects rather than an archive, since nothing refers strongly to the optional engines.
add_library(jfrkit_agent_core OBJECT ${sources})
target_include_directories(jfrkit_agent_core PUBLIC include)
target_include_directories(jfrkit_agent_core SYSTEM PUBLIC
                           ${JFRKIT_JDK_INCLUDE} ${JFRKIT_JDK_INCLUDE}/linux)
# A signal handler finds every page cold, so it saves that of the PLT.
target_compile_options(jfrkit_agent_core PRIVATE -fno-plt)
target_link_libraries(jfrkit_agent_core PUBLIC jfrkit_writer jfrkit_base ${CMAKE_DL_LIBS} m)

add_library(jfrkit_agent SHARED session/preload.c)
target_include_directories(jfrkit_agent INTERFACE include ../base/include)
target_link_libraries(jfrkit_agent PRIVATE jfrkit_agent_core)
# Bound at load and to itself: signal handlers never enter the loader, and two copies stay apart.
target_link_options(jfrkit_agent PRIVATE
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map -Wl,-Bsymbolic -Wl,-z,now)
set_target_properties(jfrkit_agent PROPERTIES OUTPUT_NAME jfrkit-agent
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

add_subdirectory(tests)
if(TARGET jfrkit_agent_elf)
  target_link_libraries(jfrkit_agent_core PUBLIC jfrkit_agent_elf)
  if(JFRKIT_TESTS)
    add_subdirectory(cpu/tests)
    add_subdirectory(nativemem/tests)
  endif()
  jfrkit_unit_test(agent_native_parsers SOURCES native/tests/parsers_test.c LINK jfrkit_agent_core)
  jfrkit_unit_test(agent_location_store SOURCES sampling/tests/location_store_test.c
                   LINK jfrkit_agent_core)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    jfrkit_unit_test(agent_arch SOURCES arch/tests/aarch64_test.c)
  else()
    jfrkit_unit_test(agent_arch SOURCES arch/tests/x86_64_test.c)
  endif()
  foreach(name walker newer_jdks)
    jfrkit_unit_test(agent_${name} SOURCES unwind/tests/${name}_test.c LINK jfrkit_agent_core)
  endforeach()
endif()
add_subdirectory(java)
