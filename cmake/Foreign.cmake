# A toolchain file for the scripts that build for another system, with Debian's compilers.
#   JFRKIT_PROCESSOR  x86_64 or aarch64
#   JFRKIT_PACKAGES   the folder into which that system's -dev packages were unpacked
#   CMAKE_SYSROOT     optional: an older glibc, in place of the compiler's own
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES JFRKIT_PROCESSOR JFRKIT_PACKAGES)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${JFRKIT_PROCESSOR})
set(triplet ${JFRKIT_PROCESSOR}-linux-gnu)
set(CMAKE_C_COMPILER ${triplet}-gcc)
set(CMAKE_LIBRARY_ARCHITECTURE ${triplet})
set(CMAKE_LIBRARY_PATH ${JFRKIT_PACKAGES}/usr/lib/${triplet})
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${JFRKIT_PACKAGES}/usr/include
    ${JFRKIT_PACKAGES}/usr/include/${triplet})
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${JFRKIT_PACKAGES})
set(ENV{PKG_CONFIG_LIBDIR} ${JFRKIT_PACKAGES}/usr/lib/${triplet}/pkgconfig)
set(ENV{PKG_CONFIG_ALLOW_SYSTEM_LIBS} 1)
if(CMAKE_SYSROOT)
  # A cross compiler would look at its own C library first.
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=include
                  OUTPUT_VARIABLE compiler_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(JOIN " " CMAKE_C_FLAGS_INIT -nostdinc -isystem ${compiler_headers}
         -idirafter ${CMAKE_SYSROOT}/usr/include -B${CMAKE_SYSROOT}/usr/lib64
         -Wl,-rpath-link,${CMAKE_SYSROOT}/lib64)
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY NEVER)
endif()
