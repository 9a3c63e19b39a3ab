add_library(jfrkit_fuzz_support STATIC digest.c files.c jobs.c)
target_link_libraries(jfrkit_fuzz_support PUBLIC jfrkit_convert jfrkit_shrink)
add_library(jfrkit_fuzz_replay OBJECT replay.c)
target_link_libraries(jfrkit_fuzz_replay PRIVATE jfrkit_fuzz_support)
add_library(jfrkit_fuzz_windows OBJECT small_windows.c)
target_link_libraries(jfrkit_fuzz_windows PRIVATE jfrkit_fuzz_support)
target_link_options(jfrkit_fuzz_windows INTERFACE
                    LINKER:--wrap=ZSTD_DCtx_setParameter,--wrap=lzma_stream_decoder)
add_custom_target(fuzzers)

# fuzz_target(NAME SOURCE LINK...): with JFRKIT_FUZZ a libFuzzer program, and otherwise a test that
# replays the seeds and the findings that are kept in corpus/NAME/.
function(fuzz_target name source)
  add_executable(${name}_fuzz ${source})
  target_link_libraries(${name}_fuzz PRIVATE jfrkit_fuzz_support ${ARGN})
  set_target_properties(${name}_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(JFRKIT_FUZZ)
    target_link_libraries(${name}_fuzz PRIVATE jfrkit_fuzz_windows)
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
    target_compile_definitions(${name}_fuzz PRIVATE JFRKIT_FUZZING)
    add_dependencies(fuzzers ${name}_fuzz)
  else()
    target_link_libraries(${name}_fuzz PRIVATE jfrkit_fuzz_replay)
    file(GLOB inputs CONFIGURE_DEPENDS corpus/${name}/*)
    jfrkit_command_test(${name}_replay COMMAND ${name}_fuzz ${inputs})
  endif()
endfunction()

fuzz_target(reader reader_fuzz.c)
fuzz_target(legacy reader_fuzz.c)
fuzz_target(containers containers_fuzz.c)
fuzz_target(jobs jobs_fuzz.c)
fuzz_target(shrink shrink_fuzz.c)
fuzz_target(text text_fuzz.c)
fuzz_target(page page_fuzz.c)
fuzz_target(options options_fuzz.c jfrkit_cli)
target_sources(options_fuzz PRIVATE ../agent/options.c ../agent/async_profiler.c
               ../cli/record/asprof.c)
fuzz_target(process process_fuzz.c)
target_sources(process_fuzz PRIVATE ../agent/os/container.c ../cli/record/jvm_flags.c
               ../cli/record/perf_data.c ../cli/record/process_texts.c)
if(TARGET jfrkit_agent_elf)
  fuzz_target(elf elf_fuzz.c jfrkit_agent_elf)
endif()

foreach(sweep damage starvation)
  jfrkit_unit_test(${sweep}_sweep_test SOURCES tests/${sweep}_sweep_test.c
                   LINK jfrkit_fuzz_support)
endforeach()
if(JFRKIT_TESTS)
  target_link_options(starvation_sweep_test PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup
    LINKER:--wrap=aligned_alloc,--wrap=posix_memalign)
endif()
