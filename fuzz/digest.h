/* What a recording holds, in a few numbers that are the same for any order of events, any ids of
 * constants and any division into chunks. */
#ifndef JFRKIT_FUZZ_DIGEST_H
#define JFRKIT_FUZZ_DIGEST_H

#include <jfrkit/reader.h>

/* Far above what a fuzzer's input holds, and far below its limit on memory. */
#define FUZZ_READER_OPTS JFR_READER_OPTS(.max_chunk_bytes = 1 << 20)

typedef struct {
    uint64_t hash;
    size_t chunks, events;
    bool damaged;
} digest;

/* Reads to the end, and closes the reader. */
digest digest_of_reader(jfr_reader *reader);
digest digest_of_memory(const void *data, size_t size);

static inline bool same_events(digest a, digest b)
{
    return a.events == b.events && a.hash == b.hash;
}

#endif
