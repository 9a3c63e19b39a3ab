# What is installed and packaged.
include(Library.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(Install.cmake)
include(Packages.cmake)

jfrkit_python_test(layers_test tests/layers_test.py)
jfrkit_python_test(library_test tests/library_test.py)
jfrkit_python_test(links_test tests/links_test.py)
jfrkit_python_test(help_test tests/help_test.py LABELS slow)
jfrkit_python_test(install_test tests/install_test.py LABELS slow jvm TIMEOUT 1500)
jfrkit_python_test(readme_test tests/readme_test.py LABELS slow jvm TIMEOUT 1500)
if(JFRKIT_TESTS)
  # One after the other, the second finds its objects in CI's ccache.
  set_tests_properties(install_test readme_test PROPERTIES RESOURCE_LOCK release_build)
endif()
