jfrkit_layer(reader USES base LINK deps::archive)

jfrkit_unit_test(reader_api SOURCES tests/api_test.c LINK jfrkit_reader)
jfrkit_unit_test(reader_bulk SOURCES tests/bulk_test.c LINK jfrkit_reader)
foreach(subject containers legacy odd_chunks salvage)
  jfrkit_python_test(reader_${subject} tests/${subject}_test.py)
endforeach()
