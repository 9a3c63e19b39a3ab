# Puts the page together, as a C array: cmake -DPAGE=folder -DOUTPUT=file -P embed.cmake
#
# The scripts are ES modules, joined into one by dropping `import` and `export`. So an import names
# its file as "./name.js" and renames nothing, and no two files declare the same top-level name.
cmake_minimum_required(VERSION 3.22)

function(read_without_comments file result)
  file(READ ${PAGE}/${file} text)
  string(REGEX REPLACE "\n */\\*([^*]|\\*+[^*/])*\\*+/" "" text "\n${text}")
  string(REGEX REPLACE "\n *//[^\n]*" "" text "${text}")
  string(REGEX REPLACE "\n[\n ]+" "\n" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Appends a module to the property `script`, after those that it imports.
function(add_module file)
  get_property(added GLOBAL PROPERTY added_${file})
  if(added)
    return()
  endif()
  set_property(GLOBAL PROPERTY added_${file} TRUE)
  read_without_comments(${file} text)
  string(REGEX MATCHALL "from \"\\./[a-z_]+\\.js\"" imports "${text}")
  foreach(import IN LISTS imports)
    string(REGEX MATCH "[a-z_]+\\.js" imported "${import}")
    add_module(${imported})
  endforeach()
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  set_property(GLOBAL APPEND_STRING PROPERTY script "${text}")
endfunction()

add_module(main.js)
get_property(script GLOBAL PROPERTY script)
foreach(sheet elements bars views floating narrow)
  read_without_comments(${sheet}.css rules)
  string(APPEND style "${rules}")
endforeach()
file(READ ${PAGE}/page.html page)
string(REPLACE "{{style}}" "${style}" page "${page}")
string(REPLACE "{{script}}" "${script}" page "${page}")

string(HEX "${page}" bytes)
string(REPEAT "." 64 line)
string(REGEX REPLACE "${line}" "\\0\n" bytes "${bytes}")
string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"page/page_writer.h\"
const unsigned char page_template[] = {\n${bytes}};
const size_t page_template_size = sizeof page_template;\n")
