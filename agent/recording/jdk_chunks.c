#include "agent/recording/jdk_chunks.h"

#include "agent/recording/lost.h"
#include "base/cursor.h"
#include "base/format.h"
#include "base/varint.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_CHUNK_BYTES = 256 << 20 /* The JDK rotates at 12 MB, unless it is told otherwise. */
};

static bool is_unwanted(const agent_jdk_chunks *jdk, uint64_t type)
{
    JFR_VEC_FOR_EACH (unwanted, &jdk->unwanted_types) {
        if (*unwanted == type)
            return true;
    }
    return false;
}

/* A checkpoint holds the distance to the one before. That is negative, so it always has 9 bytes. */
static bool relink(uint8_t *chunk, jfr_cursor payload, int64_t distance)
{
    jfr_cursor_varint(&payload); /* Start. */
    jfr_cursor_varint(&payload); /* Duration. */
    uint8_t *link = chunk + (payload.pos - chunk);
    int64_t former = (int64_t)jfr_cursor_varint(&payload);
    if (payload.failed || former > 0 || (former < 0) != (distance < 0))
        return false;
    if (former < 0)
        jfr_varint_put(link, (uint64_t)distance);
    return true;
}

/* Our type of this name has two more fields. Mission Control keeps a name for the first type that
 * has it, and would file our events under a made-up one. Each string encoding has ASCII as it is.
 */
static void rename_old_object_type(uint8_t *metadata, size_t size)
{
    static const char name[] = "jdk.OldObjectSample", other[sizeof name] = "jdk.OldObjectUnused";
    uint8_t *found = memmem(metadata, size, name, sizeof name - 1);
    if (found)
        memcpy(found, other, sizeof name - 1);
}

/* Removes the unwanted events from a chunk in place, and gives its new size; 0 if it is damaged. */
static size_t remove_unwanted(const agent_jdk_chunks *jdk, uint8_t *chunk, size_t size)
{
    uint64_t former_metadata = jfr_load_big_endian(chunk + JFR_HEADER_METADATA, 8);
    size_t kept = JFR_HEADER_BYTES, checkpoint = 0, metadata = 0;
    for (size_t at = JFR_HEADER_BYTES, bytes; at < size; at += bytes) {
        jfr_cursor record = {.pos = chunk + at, .end = chunk + size};
        bytes = jfr_cursor_varint(&record);
        uint64_t type = jfr_cursor_varint(&record);
        if (record.failed || bytes > size - at || record.pos > chunk + at + bytes)
            return 0;
        record.end = chunk + at + bytes;
        if (is_unwanted(jdk, type))
            continue;
        if (type == JFR_RECORD_CHECKPOINT) {
            if (!relink(chunk, record, checkpoint ? (int64_t)checkpoint - (int64_t)kept : 0))
                return 0;
            checkpoint = kept;
        }
        if (type == JFR_RECORD_METADATA && jdk->has_own_old_objects)
            rename_old_object_type(chunk + at, bytes);
        metadata = at == former_metadata ? kept : metadata;
        memmove(chunk + kept, chunk + at, bytes);
        kept += bytes;
    }
    jfr_store_big_endian(chunk + JFR_HEADER_CHUNK_SIZE, kept, 8);
    jfr_store_big_endian(chunk + JFR_HEADER_CHECKPOINT, checkpoint, 8);
    jfr_store_big_endian(chunk + JFR_HEADER_METADATA, metadata, 8);
    return checkpoint && metadata ? kept : 0;
}

/* The memory is mapped, since malloc might keep a block this large for good. */
static jfr_status insert_one(const agent_jdk_chunks *jdk, agent_descriptor source, off_t at,
                             size_t size, agent_destination *to, jfr_error *err)
{
    uint8_t *chunk = size > MAX_CHUNK_BYTES ? MAP_FAILED
                                            : mmap(NULL, size, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED) {
        agent_count_lost("jfrsync", "memory limit", 1);
        return JFR_OK;
    }
    bool is_whole = pread(agent_descriptor_fd(source), chunk, size, at) == (ssize_t)size;
    size_t kept = is_whole ? remove_unwanted(jdk, chunk, size) : 0;
    uint64_t former_size = to->file.size;
    jfr_status status = kept ? jfr_writer_insert_chunk(to->writer, chunk, kept, err) : JFR_OK;
    to->inserted_bytes = to->file.size - former_size;
    munmap(chunk, size);
    if (!kept)
        agent_count_lost("jfrsync", "damaged chunk", 1);
    else if (agent_destination_is_full(to))
        agent_count_lost("jfrsync", "disk full", 1);
    return status;
}

jfr_status agent_jdk_chunks_insert(agent_jdk_chunks *jdk, agent_descriptor *source,
                                   agent_destination *to, jfr_error *err)
{
    uint8_t header[JFR_HEADER_BYTES];
    jfr_status status = JFR_OK;
    for (off_t at = 0;
         status == JFR_OK && *source >= 0 &&
         pread(agent_descriptor_fd(*source), header, sizeof header, at) == sizeof header;) {
        uint64_t size = jfr_load_big_endian(header + JFR_HEADER_CHUNK_SIZE, 8);
        int64_t start = (int64_t)jfr_load_big_endian(header + JFR_HEADER_START_TICKS, 8);
        if (memcmp(header, JFR_MAGIC, sizeof JFR_MAGIC) != 0 || size <= sizeof header ||
            size > INT32_MAX) {
            agent_count_lost("jfrsync", "damaged chunk", 1);
            break;
        }
        if (!jdk->has_inserted || start > jdk->last_start_ticks) {
            jdk->has_inserted = true;
            jdk->last_start_ticks = start;
            status = insert_one(jdk, *source, at, size, to, err);
        }
        at += (off_t)size;
    }
    agent_descriptor_close(*source);
    *source = -1;
    return status;
}

void agent_jdk_chunks_free(agent_jdk_chunks *jdk)
{
    agent_descriptor_close(jdk->source);
    agent_descriptor_close(jdk->lead);
    jfr_vec_free(&jdk->unwanted_types);
}
