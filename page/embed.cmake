# Writes page.html, with esbuild's script and styles in it, as a C array. Run it in script/:
# cmake -DBUNDLE=folder -DOUTPUT=file -P ../embed.cmake
cmake_minimum_required(VERSION 3.22)

file(READ page.html page)
file(READ ${BUNDLE}/style.css style)
file(READ ${BUNDLE}/main.js script)
string(REPLACE "{{style}}" "${style}" page "${page}")
string(REPLACE "{{script}}" "${script}" page "${page}")

string(HEX "${page}" bytes)
string(REPEAT "." 64 line)
string(REGEX REPLACE "${line}" "\\0\n" bytes "${bytes}")
string(REGEX REPLACE "[0-9a-f][0-9a-f]" "0x\\0," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include <stddef.h>
const unsigned char page_template[] = {\n${bytes}};
const size_t page_template_size = sizeof page_template;\n")
