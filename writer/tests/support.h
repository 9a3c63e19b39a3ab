/* What the writer's unit tests share: a file to write to, and reading it back. */
#ifndef JFRKIT_WRITER_TESTS_SUPPORT_H
#define JFRKIT_WRITER_TESTS_SUPPORT_H

#include "testing/unit.h"

#include <jfrkit/reader.h>
#include <jfrkit/writer.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_CHUNKS = 64
};

typedef struct {
    char text[256];
} test_path;

static inline test_path make_test_path(const char *ending)
{
    test_path path;
    const char *folder = getenv("TMPDIR");
    snprintf(path.text, sizeof path.text, "%s/jfrkit-writer-XXXXXX%s", folder ? folder : "/tmp",
             ending);
    int fd = mkstemps(path.text, (int)strlen(ending));
    assert_true(fd >= 0);
    close(fd);
    return path;
}

typedef struct {
    jfr_chunk *chunks[MAX_CHUNKS];
    size_t count;
} recording;

/* The file must consist of finished chunks and nothing else. */
static inline recording read_recording(const char *path)
{
    recording all = {0};
    jfr_reader *reader;
    assert_ok(jfr_reader_open(&reader, path, NULL, NULL));
    jfr_status status;
    while ((status = jfr_reader_next(reader, &all.chunks[all.count], NULL)) == JFR_OK) {
        assert_true(jfr_chunk_get_info(all.chunks[all.count])->finished);
        assert_true(++all.count < MAX_CHUNKS);
    }
    assert_int_equal(status, JFR_END);
    jfr_reader_close(reader);
    return all;
}

static inline void free_recording(recording *all)
{
    for (size_t at = 0; at < all->count; at++) {
        assert_ok(jfr_chunk_damage(all->chunks[at], NULL));
        jfr_chunk_free(all->chunks[at]);
    }
}

#endif
