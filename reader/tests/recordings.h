/* The recordings of testdata/, for the reader's tests. */
#ifndef JFRKIT_READER_TESTS_RECORDINGS_H
#define JFRKIT_READER_TESTS_RECORDINGS_H

#include "base/text.h"
#include "testing/unit.h"

#include <jfrkit/reader.h>

#include <stdio.h>
#include <stdlib.h>

static inline jfr_reader *open_recording(const char *name, const jfr_reader_opts *opts)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.jfr.gz", getenv("JFRKIT_TESTDATA"), name);
    jfr_reader *reader;
    assert_int_equal(jfr_reader_open(&reader, path, opts, NULL), JFR_OK);
    return reader;
}

/* It outlives its reader. */
static inline jfr_chunk *first_chunk(const char *name)
{
    jfr_reader *reader = open_recording(name, NULL);
    jfr_chunk *chunk;
    assert_int_equal(jfr_reader_next(reader, &chunk, NULL), JFR_OK);
    jfr_reader_close(reader);
    return chunk;
}

#endif
