# Run with -P: writes OUTPUT, a C file that defines `const sql_file SYMBOL[]` from the FILES.
set(entries "")
foreach(file IN LISTS FILES)
  get_filename_component(name ${file} NAME_WLE)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "    {\"${name}\", \"${bytes}\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"analysis/sql/sql.h\"\n\n"
                     "const sql_file ${SYMBOL}[] = {\n${entries}    {0},\n};\n")
