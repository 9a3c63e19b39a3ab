/* Damage that is met while a chunk is decoded, on any thread. */
#include "reader/chunk.h"

#include <inttypes.h>

void jfr_locate_error(jfr_error *err, const char *file, uint64_t index, uint64_t offset)
{
    jfr_error_prefix(err, "%s: chunk %" PRIu64 " at offset %" PRIu64, file, index + 1, offset);
}

static void keep_damage(const jfr_chunk *chunk, const jfr_error *damage, size_t offset, size_t rank)
{
    jfr_chunk_lazy *lazy = jfr_chunk_lazy_part(chunk);
    pthread_mutex_lock(&lazy->damage_lock);
    if (lazy->damage.status == JFR_OK || rank < lazy->damage_rank) {
        lazy->damage = *damage;
        lazy->damage_rank = rank;
        jfr_locate_error(&lazy->damage, chunk->info.file, chunk->info.index,
                         chunk->info.offset_bytes + offset);
    }
    pthread_mutex_unlock(&lazy->damage_lock);
}

void jfr_chunk_note_damage(const jfr_chunk *chunk, const uint8_t *where, jfr_status status,
                           const char *format, ...)
{
    jfr_error damage;
    va_list arguments;
    va_start(arguments, format);
    jfr_error_vset(&damage, status, format, arguments);
    va_end(arguments);
    /* Lack of memory comes first: it says nothing about the file, and must not be hidden. */
    size_t offset = status == JFR_NOMEM ? 0 : (size_t)(where - chunk->data);
    keep_damage(chunk, &damage, offset, offset ? (size_t)(chunk->end - chunk->data) + offset : 0);
}

void jfr_chunk_note_lost_events(const jfr_chunk *chunk, const uint8_t *where)
{
    jfr_error damage;
    jfr_error_set(
        &damage, JFR_CORRUPT,
        "a record has an impossible size; the events in the chunk's last %zu bytes are lost",
        (size_t)(chunk->end - where));
    size_t offset = (size_t)(where - chunk->data);
    keep_damage(chunk, &damage, offset, offset);
}

void jfr_chunk_note_bad_value(const jfr_chunk *chunk, const uint8_t *where, const jfr_type *type)
{
    jfr_chunk_note_damage(chunk, where, JFR_CORRUPT,
                          "a value of type %s is damaged, and counts as missing", type->name);
}

jfr_status jfr_chunk_damage(const jfr_chunk *chunk, jfr_error *err)
{
    jfr_chunk_lazy *lazy = jfr_chunk_lazy_part(chunk);
    pthread_mutex_lock(&lazy->damage_lock);
    jfr_status status = jfr_error_copy(err, &lazy->damage);
    pthread_mutex_unlock(&lazy->damage_lock);
    return status;
}
