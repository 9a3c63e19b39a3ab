#include "reader/shared.h"

#include "base/text.h"
#include "base/varint_bulk.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum {
    SPARE_BLOCKS = 4,
    CACHED_SCHEMAS = 4,
    BLOCK_STEP_BYTES = 2 << 20,
    MAX_DOUBLED_BYTES = 32 << 20,
};

struct jfr_shared {
    atomic_size_t references;
    pthread_mutex_t lock;
    jfr_block spares[SPARE_BLOCKS];
    size_t spare_count;
    const jfr_schema *schemas[CACHED_SCHEMAS];
    size_t schemas_parsed;
};

static void free_block(jfr_block block)
{
    jfr_free_large(block.data, block.capacity + JFR_BULK_PADDING);
}

jfr_shared *jfr_shared_new(void)
{
    jfr_shared *shared = calloc(1, sizeof *shared);
    if (shared) {
        atomic_init(&shared->references, 1);
        pthread_mutex_init(&shared->lock, NULL);
    }
    return shared;
}

jfr_shared *jfr_shared_retain(jfr_shared *shared)
{
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void jfr_shared_release(jfr_shared *shared)
{
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    for (size_t at = 0; at < shared->spare_count; at++)
        free_block(shared->spares[at]);
    for (size_t at = 0; at < CACHED_SCHEMAS; at++)
        jfr_schema_release(shared->schemas[at]);
    pthread_mutex_destroy(&shared->lock);
    free(shared);
}

jfr_block jfr_shared_take_block(jfr_shared *shared, size_t size)
{
    jfr_block block = {0};
    pthread_mutex_lock(&shared->lock);
    if (shared->spare_count > 0)
        block = shared->spares[--shared->spare_count];
    pthread_mutex_unlock(&shared->lock);
    if (block.data && block.capacity >= size)
        return block;
    free_block(block);
    /* Untouched pages cost nothing, and the slack lets a later, larger chunk fit. */
    size_t bytes = size + JFR_MAX(size / 4, JFR_MIN(size, MAX_DOUBLED_BYTES)) + JFR_BULK_PADDING;
    if (bytes > BLOCK_STEP_BYTES)
        bytes += BLOCK_STEP_BYTES - bytes % BLOCK_STEP_BYTES;
    block.data = jfr_alloc_large(bytes);
    block.capacity = block.data ? bytes - JFR_BULK_PADDING : 0;
    return block;
}

void jfr_shared_return_block(jfr_shared *shared, jfr_block block)
{
    pthread_mutex_lock(&shared->lock);
    bool kept = block.data && shared->spare_count < SPARE_BLOCKS;
    if (kept)
        shared->spares[shared->spare_count++] = block;
    pthread_mutex_unlock(&shared->lock);
    if (!kept)
        free_block(block);
}

jfr_status jfr_shared_schema(jfr_shared *shared, const jfr_schema **out, const uint8_t *data,
                             size_t size, jfr_error *err)
{
    jfr_string source = {(const char *)data, size};
    jfr_status status = JFR_OK;
    *out = NULL;
    pthread_mutex_lock(&shared->lock);
    for (size_t at = 0; at < CACHED_SCHEMAS && !*out; at++) {
        if (shared->schemas[at] && jfr_string_equal(shared->schemas[at]->source, source))
            *out = shared->schemas[at];
    }
    if (!*out) {
        jfr_schema *parsed;
        status = jfr_metadata_parse(&parsed, data, size, err);
        if (status == JFR_OK) {
            const jfr_schema **oldest = &shared->schemas[shared->schemas_parsed++ % CACHED_SCHEMAS];
            jfr_schema_release(*oldest);
            *out = *oldest = parsed;
        }
    }
    jfr_schema_retain(*out);
    pthread_mutex_unlock(&shared->lock);
    return status;
}

jfr_origin *jfr_origin_new(const char *name, int owned_fd)
{
    size_t name_bytes = strlen(name) + 1;
    jfr_origin *origin = malloc(sizeof *origin + name_bytes);
    if (origin) {
        atomic_init(&origin->references, 1);
        origin->fd = owned_fd;
        memcpy(origin->name, name, name_bytes);
    }
    return origin;
}

jfr_origin *jfr_origin_retain(jfr_origin *origin)
{
    atomic_fetch_add(&origin->references, 1);
    return origin;
}

void jfr_origin_release(jfr_origin *origin)
{
    if (!origin || atomic_fetch_sub(&origin->references, 1) > 1)
        return;
    if (origin->fd >= 0)
        close(origin->fd);
    free(origin);
}

int64_t jfr_read_at(int fd, void *to, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(fd, (uint8_t *)to + done, size - done, (off_t)(offset + done));
        if (got == 0)
            break;
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return -1;
    }
    return (int64_t)done;
}
