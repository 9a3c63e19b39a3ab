#include "reader/chunk.h"

#include "base/varint_bulk.h"
#include "base/workers.h"

#include <errno.h>
#include <inttypes.h>

jfr_chunk *jfr_chunk_new(jfr_shared *shared, jfr_origin *origin, const jfr_header *header,
                         uint64_t index, uint64_t offset, jfr_block block)
{
    jfr_chunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk) {
        jfr_shared_return_block(shared, block);
        return NULL;
    }
    chunk->info = (jfr_chunk_info){
        .file = origin->name,
        .index = index,
        .offset_bytes = offset,
        .size_bytes = header->size,
        .start_ns = header->start_ns,
        .duration_ns = header->duration_ns,
        .start_ticks = header->start_ticks,
        .ticks_per_second = header->ticks_per_second,
        .major = header->major,
        .minor = header->minor,
        .finished = header->state == JFR_STATE_FINISHED,
        .final = header->flags & JFR_FLAG_FINAL_CHUNK,
    };
    chunk->header = *header;
    chunk->block = block;
    chunk->shared = jfr_shared_retain(shared);
    chunk->origin = jfr_origin_retain(origin);
    pthread_mutex_init(&chunk->lazy.indexing_lock, NULL);
    pthread_mutex_init(&chunk->lazy.strings_lock, NULL);
    pthread_mutex_init(&chunk->lazy.damage_lock, NULL);
    return chunk;
}

void jfr_chunk_free(jfr_chunk *chunk)
{
    if (!chunk)
        return;
    jfr_chunk_free_pools(chunk);
    jfr_idmap_free(&chunk->lazy.strings_by_offset);
    jfr_vec_free(&chunk->lazy.strings);
    jfr_arena_free(&chunk->lazy.converted);
    pthread_mutex_destroy(&chunk->lazy.indexing_lock);
    pthread_mutex_destroy(&chunk->lazy.strings_lock);
    pthread_mutex_destroy(&chunk->lazy.damage_lock);
    jfr_schema_release(chunk->schema);
    jfr_shared_return_block(chunk->shared, chunk->block);
    jfr_shared_release(chunk->shared);
    jfr_origin_release(chunk->origin);
    free(chunk);
}

typedef struct {
    const jfr_chunk *chunk;
    size_t first_piece; /* Among the parts: 1 if the metadata is one. */
    atomic_int os_error;
    atomic_bool is_short;
} piecewise_read;

enum {
    PIECE_BYTES = 2 << 20,
    USUAL_METADATA_BYTES = 160 << 10,
};

static void read_piece(piecewise_read *read, size_t piece)
{
    const jfr_chunk *chunk = read->chunk;
    size_t from = piece * PIECE_BYTES, size = JFR_MIN(PIECE_BYTES, chunk->header.size - from);
    int64_t got =
        jfr_read_at(chunk->origin->fd, chunk->block.data + from, size, chunk->file_offset + from);
    if (got < 0)
        read->os_error = errno;
    else if ((size_t)got < size)
        read->is_short = true;
}

/* Of the metadata record at start. */
static jfr_status find_schema(jfr_shared *shared, const uint8_t *start, const uint8_t *end,
                              const jfr_schema **out, jfr_error *err)
{
    jfr_record record;
    if (!jfr_record_at(start, end, &record) || record.type_id != JFR_RECORD_METADATA)
        return jfr_fail(err, JFR_CORRUPT, "there is no such record");
    jfr_skip_varints(&record.payload, 3); /* Start, duration and id. */
    return jfr_shared_schema(shared, out, record.payload.pos, jfr_cursor_left(&record.payload),
                             err);
}

/* Parses the metadata from a copy of its own, so that the schema is in the cache by the time that
 * the chunk is read. Whatever fails here is met again then. */
static void parse_metadata_ahead(const jfr_chunk *chunk)
{
    size_t size = JFR_MIN(USUAL_METADATA_BYTES, chunk->header.size - chunk->header.metadata_offset);
    uint8_t *copy = calloc(size + JFR_BULK_PADDING, 1);
    const jfr_schema *schema = NULL;
    if (copy && jfr_read_at(chunk->origin->fd, copy, size,
                            chunk->file_offset + chunk->header.metadata_offset) == (int64_t)size)
        find_schema(chunk->shared, copy, copy + size, &schema, NULL);
    jfr_schema_release(schema);
    free(copy);
}

static void load_part(void *context, size_t part, unsigned worker)
{
    (void)worker;
    piecewise_read *read = context;
    if (part < read->first_piece)
        parse_metadata_ahead(read->chunk);
    else
        read_piece(read, part - read->first_piece);
}

static jfr_status read_bytes(jfr_chunk *chunk, unsigned threads, jfr_error *err)
{
    chunk->block = jfr_shared_take_block(chunk->shared, chunk->header.size);
    if (!chunk->block.data)
        return jfr_fail_nomem(err);
    /* Blocks are used again, and one large chunk must not keep its memory for all that follow. */
    jfr_trim_large(chunk->block.data, chunk->block.capacity + JFR_BULK_PADDING,
                   chunk->header.size / 8 * 9);
    size_t pieces = (chunk->header.size + PIECE_BYTES - 1) / PIECE_BYTES;
    piecewise_read read = {.chunk = chunk, .first_piece = threads > 1 && pieces > 1};
    jfr_parallel_for(threads, read.first_piece + pieces, load_part, &read);
    if (read.os_error)
        return jfr_fail_os(err, read.os_error, "cannot be read");
    if (read.is_short)
        return jfr_fail(err, JFR_TRUNCATED, "the file shrank while it was read; the chunk is lost");
    /* A file that is still being written may have a newer header by now. */
    jfr_header_encode(&chunk->header, chunk->block.data);
    return JFR_OK;
}

static jfr_status read_schema(jfr_chunk *chunk, jfr_error *err)
{
    jfr_status status = find_schema(chunk->shared, chunk->data + chunk->header.metadata_offset,
                                    chunk->end, &chunk->schema, err);
    if (status != JFR_OK && status != JFR_NOMEM)
        jfr_error_prefix(err, "lost, for its metadata at offset %" PRIu64 " cannot be read",
                         chunk->info.offset_bytes + chunk->header.metadata_offset);
    return status;
}

jfr_status jfr_chunk_load(jfr_chunk *chunk, jfr_error *err)
{
    return jfr_chunk_load_parallel(chunk, 1, err);
}

jfr_status jfr_chunk_load_parallel(jfr_chunk *chunk, unsigned threads, jfr_error *err)
{
    if (chunk->schema)
        return JFR_OK;
    jfr_status status = chunk->block.data ? JFR_OK : read_bytes(chunk, threads, err);
    if (status == JFR_OK) {
        memset(chunk->block.data + chunk->header.size, 0, JFR_BULK_PADDING);
        chunk->data = chunk->block.data;
        chunk->end = chunk->data + chunk->header.size;
        status = read_schema(chunk, err);
    }
    if (status != JFR_OK)
        jfr_locate_error(err, chunk->info.file, chunk->info.index, chunk->info.offset_bytes);
    return status;
}

const jfr_chunk_info *jfr_chunk_get_info(const jfr_chunk *chunk)
{
    return &chunk->info;
}

const jfr_schema *jfr_chunk_schema(const jfr_chunk *chunk)
{
    return chunk->schema;
}

const uint8_t *jfr_chunk_bytes(const jfr_chunk *chunk, size_t *size)
{
    if (size)
        *size = chunk->header.size;
    return chunk->data;
}

void jfr_chunk_begin_damaged(jfr_chunk *chunk, const jfr_error *loss)
{
    if (jfr_error_copy(&chunk->lazy.damage, loss) != JFR_OK)
        jfr_locate_error(&chunk->lazy.damage, chunk->info.file, chunk->info.index,
                         chunk->info.offset_bytes);
    chunk->lazy.damage_rank = 1;
}
