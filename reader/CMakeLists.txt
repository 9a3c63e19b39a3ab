add_library(jfrkit_reader STATIC
  input/decompress.c input/files.c input/sniff.c input/stream.c input/zip.c
  legacy/constants.c legacy/description.c legacy/legacy.c legacy/modern_metadata.c
  legacy/modern_types.c legacy/records.c
  chunk.c clock.c events.c framer.c mend.c metadata.c pools.c query.c reader.c record.c salvage.c
  schema.c schema_link.c shared.c skip.c string_encoding.c sum.c value.c window.c)
target_include_directories(jfrkit_reader PUBLIC include)
target_link_libraries(jfrkit_reader PUBLIC jfrkit_base PRIVATE deps::zlib deps::lz4 deps::zstd)

jfrkit_unit_test(reader_api SOURCES tests/api_test.c LINK jfrkit_reader)
jfrkit_unit_test(reader_bulk SOURCES tests/bulk_test.c LINK jfrkit_reader)
foreach(subject containers legacy odd_chunks salvage)
  jfrkit_python_test(reader_${subject} tests/${subject}_test.py)
endforeach()
