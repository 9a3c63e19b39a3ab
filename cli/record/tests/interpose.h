/* For preloaded libraries that stand in for functions of the C library. */
#ifndef JFRKIT_CLI_RECORD_TESTS_INTERPOSE_H
#define JFRKIT_CLI_RECORD_TESTS_INTERPOSE_H

#include <dlfcn.h>

/* The function has a name of its own in C, so as not to meet the C library's declaration. */
#define INTERPOSES(symbol) __asm__(symbol) __attribute__((visibility("default")))

#define NEXT(function, symbol) ((__typeof__(&(function)))dlsym(RTLD_NEXT, symbol))

#endif
