/* What a reader shares with its chunks, which may outlive it and be on other threads. */
#ifndef JFRKIT_READER_SHARED_H
#define JFRKIT_READER_SHARED_H

#include "reader/schema.h"

/* Room for a chunk. JFR_BULK_PADDING readable bytes follow the capacity. */
typedef struct {
    uint8_t *data;
    size_t capacity;
} jfr_block;

typedef struct jfr_shared jfr_shared;

jfr_shared *jfr_shared_new(void);
jfr_shared *jfr_shared_retain(jfr_shared *shared);
void jfr_shared_release(jfr_shared *shared);

/* Blocks are used again, since fresh pages cost more than filling them. No data: out of memory. */
jfr_block jfr_shared_take_block(jfr_shared *shared, size_t size);
void jfr_shared_return_block(jfr_shared *shared, jfr_block block);

/* As jfr_metadata_parse(), unless the same bytes were parsed lately. Metadata ids prove nothing. */
jfr_status jfr_shared_schema(jfr_shared *shared, const jfr_schema **out, const uint8_t *data,
                             size_t size, jfr_error *err);

/* An input file, kept open for the chunks that are yet to be loaded from it. */
typedef struct {
    atomic_size_t references;
    int fd; /* -1 if there is none to close. */
    char name[];
} jfr_origin;

jfr_origin *jfr_origin_new(const char *name, int owned_fd);
jfr_origin *jfr_origin_retain(jfr_origin *origin);
void jfr_origin_release(jfr_origin *origin);

/* Gives fewer bytes only at the end of the file, and -1 with errno on failure. */
int64_t jfr_read_at(int fd, void *to, size_t size, uint64_t offset);

#endif
