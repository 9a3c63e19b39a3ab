if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  return()
endif()

find_library(JFRKIT_IBERTY NAMES libiberty.a REQUIRED)

# The parsers alone, for tests and fuzzers.
add_library(jfrkit_agent_elf STATIC eh_frame.c elf_symbols.c)
target_link_libraries(jfrkit_agent_elf PUBLIC jfrkit_base)

target_sources(jfrkit_agent_core PRIVATE definitions.c imports.c lazy_slots.c libraries.c symbols.c)
target_link_libraries(jfrkit_agent_core PUBLIC jfrkit_agent_elf ${JFRKIT_IBERTY})

jfrkit_unit_test(agent_native_parsers SOURCES tests/test_parsers.c LINK jfrkit_agent_core)
