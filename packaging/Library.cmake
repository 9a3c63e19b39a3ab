# libjfrkit.so and libjfrkit.a, as the targets jfrkit::jfrkit and jfrkit::static.
set(library_folders ${JFRKIT_LIBRARY_LAYERS})
set(export_list ${CMAKE_CURRENT_SOURCE_DIR}/libjfrkit.map)
# Raise this when a release breaks programs that were linked against an earlier one.
set(abi_version 0)

foreach(folder ${library_folders})
  list(APPEND objects $<TARGET_OBJECTS:jfrkit_${folder}>)
  list(APPEND parts jfrkit_${folder})
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/include)
    list(APPEND include_folders ${PROJECT_SOURCE_DIR}/${folder}/include)
  endif()
endforeach()
# In the order for a static link: each before those that it uses.
get_property(library_dependencies GLOBAL PROPERTY JFRKIT_DEPENDENCIES)
list(REVERSE library_dependencies)

# One object in which all but the API is local, so that in a static link too our inner names
# cannot clash with a program's.
add_custom_command(OUTPUT jfrkit.o
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o jfrkit.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden jfrkit.o
  DEPENDS ${parts} ${objects}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(jfrkit_static STATIC jfrkit.o)

add_library(jfrkit_shared SHARED ${objects} standard_streams.c)
add_dependencies(jfrkit_shared ${parts})
target_link_options(jfrkit_shared PRIVATE LINKER:--version-script=${export_list}
                    LINKER:--wrap=stdin,--wrap=stdout,--wrap=stderr)
set_target_properties(jfrkit_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${abi_version} LINK_DEPENDS ${export_list})

# An installed libjfrkit.a knows its dependencies by name, not by their paths on this machine.
foreach(name ${library_dependencies})
  target_link_libraries(jfrkit_shared PRIVATE deps::${name})
  target_link_libraries(jfrkit_static INTERFACE $<BUILD_INTERFACE:deps::${name}>
                        "$<INSTALL_INTERFACE:${JFRKIT_${name}_LIBRARIES}>")
  list(JOIN JFRKIT_${name}_LIBRARIES " -l" libraries)
  string(APPEND private_libraries " -l${libraries}")
endforeach()
target_link_libraries(jfrkit_shared PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
target_link_libraries(jfrkit_static INTERFACE pthread m ${CMAKE_DL_LIBS})
string(APPEND private_libraries " -lpthread -lm -ldl")

function(publish_library target public_name)
  add_library(jfrkit::${public_name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME jfrkit EXPORT_NAME ${public_name}
                        LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${include_folders}>"
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()
publish_library(jfrkit_shared jfrkit)
publish_library(jfrkit_static static)
