/* The small recordings that the sweeps start from. */
#ifndef JFRKIT_FUZZ_TESTS_SEEDS_H
#define JFRKIT_FUZZ_TESTS_SEEDS_H

#include "fuzz/files.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* By its path below fuzz/corpus/. */
static inline blob seed_named(const char *name)
{
    char path[PATH_MAX];
    const char *testdata = getenv("JFRKIT_TESTDATA");
    snprintf(path, sizeof path, "%s/../fuzz/corpus/%s", testdata ? testdata : "testdata", name);
    return blob_of_file(path);
}

#endif
