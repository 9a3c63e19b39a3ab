target_sources(jfrkit_program PRIVATE attach.c delivery.c record.c remote.c target.c)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(jfrkit_program PRIVATE JFRKIT_BIN_TO_LIB="${bin_to_lib}")

if(TARGET jfrkit_agent AND JFRKIT_TESTS)
  jfrkit_test_on_each_jdk(record tests/record_test.py)
endif()
