# The system libraries, each as a target deps::NAME.
find_package(PkgConfig REQUIRED)
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

function(jfrkit_dependency name module)
  pkg_check_modules(JFRKIT_${name} REQUIRED IMPORTED_TARGET GLOBAL ${module})
  add_library(deps::${name} ALIAS PkgConfig::JFRKIT_${name})
endfunction()

jfrkit_dependency(zlib zlib)
jfrkit_dependency(lz4 liblz4)
jfrkit_dependency(zstd libzstd)
jfrkit_dependency(xxhash libxxhash)
jfrkit_dependency(deflate libdeflate)
jfrkit_dependency(pcre2 libpcre2-8)
jfrkit_dependency(protobuf_c libprotobuf-c)
