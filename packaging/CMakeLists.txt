# What is installed and packaged.
include(Library.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(Install.cmake)
include(Packages.cmake)

jfrkit_python_test(library_test tests/library_test.py)
jfrkit_python_test(help_test tests/help_test.py LABELS slow)
