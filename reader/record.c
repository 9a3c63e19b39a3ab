#include "reader/record.h"

#include "base/buffer.h"

jfr_header jfr_header_decode(const uint8_t *bytes)
{
    return (jfr_header){
        .major = (uint16_t)jfr_load_big_endian(bytes + JFR_HEADER_MAJOR, 2),
        .minor = (uint16_t)jfr_load_big_endian(bytes + JFR_HEADER_MINOR, 2),
        .size = jfr_load_big_endian(bytes + JFR_HEADER_CHUNK_SIZE, 8),
        .checkpoint_offset = jfr_load_big_endian(bytes + JFR_HEADER_CHECKPOINT, 8),
        .metadata_offset = jfr_load_big_endian(bytes + JFR_HEADER_METADATA, 8),
        .start_ns = (int64_t)jfr_load_big_endian(bytes + JFR_HEADER_START_NS, 8),
        .duration_ns = (int64_t)jfr_load_big_endian(bytes + JFR_HEADER_DURATION_NS, 8),
        .start_ticks = (int64_t)jfr_load_big_endian(bytes + JFR_HEADER_START_TICKS, 8),
        .ticks_per_second = (int64_t)jfr_load_big_endian(bytes + JFR_HEADER_TICK_RATE, 8),
        .state = bytes[JFR_HEADER_STATE],
        .flags = (uint16_t)jfr_load_big_endian(bytes + JFR_HEADER_FLAGS, 2),
    };
}

void jfr_header_encode(const jfr_header *header, uint8_t *bytes)
{
    memcpy(bytes, JFR_MAGIC, sizeof JFR_MAGIC);
    jfr_store_big_endian(bytes + JFR_HEADER_MAJOR, header->major, 2);
    jfr_store_big_endian(bytes + JFR_HEADER_MINOR, header->minor, 2);
    jfr_store_big_endian(bytes + JFR_HEADER_CHUNK_SIZE, header->size, 8);
    jfr_store_big_endian(bytes + JFR_HEADER_CHECKPOINT, header->checkpoint_offset, 8);
    jfr_store_big_endian(bytes + JFR_HEADER_METADATA, header->metadata_offset, 8);
    jfr_store_big_endian(bytes + JFR_HEADER_START_NS, (uint64_t)header->start_ns, 8);
    jfr_store_big_endian(bytes + JFR_HEADER_DURATION_NS, (uint64_t)header->duration_ns, 8);
    jfr_store_big_endian(bytes + JFR_HEADER_START_TICKS, (uint64_t)header->start_ticks, 8);
    jfr_store_big_endian(bytes + JFR_HEADER_TICK_RATE, (uint64_t)header->ticks_per_second, 8);
    jfr_store_big_endian(bytes + JFR_HEADER_STATE, (uint64_t)header->state << 8, 2);
    jfr_store_big_endian(bytes + JFR_HEADER_FLAGS, header->flags, 2);
}

bool jfr_has_magic(const uint8_t *bytes, size_t size)
{
    return size >= sizeof JFR_MAGIC && memcmp(bytes, JFR_MAGIC, sizeof JFR_MAGIC) == 0;
}

bool jfr_header_is_consistent(const jfr_header *header)
{
    return header->metadata_offset >= JFR_HEADER_BYTES && header->metadata_offset < header->size &&
           (header->checkpoint_offset >= JFR_HEADER_BYTES || header->checkpoint_offset == 0) &&
           header->checkpoint_offset < header->size && header->ticks_per_second > 0;
}

static bool begins_chunk(const uint8_t *bytes, size_t at, size_t size)
{
    /* A copy is the one entry of its pool: a count of 1, the id 1 and an array's length. */
    static const uint8_t before_copy[] = {1, 1, JFR_HEADER_BYTES};
    if (size - at < JFR_HEADER_BYTES ||
        (at >= sizeof before_copy &&
         memcmp(bytes + at - sizeof before_copy, before_copy, sizeof before_copy) == 0))
        return false;
    jfr_header header = jfr_header_decode(bytes + at);
    bool known = header.major == 0 ? header.minor == 9 : header.major <= 2 && header.minor <= 1;
    return known && header.size >> 40 == 0;
}

size_t jfr_find_header(const uint8_t *bytes, size_t from, size_t size)
{
    for (; from < size; from++) {
        const uint8_t *found = memmem(bytes + from, size - from, JFR_MAGIC, sizeof JFR_MAGIC);
        if (!found)
            break;
        from = (size_t)(found - bytes);
        if (begins_chunk(bytes, from, size))
            return from;
    }
    return size;
}

bool jfr_may_end_in_header(const uint8_t *bytes, size_t size)
{
    for (size_t left = JFR_MIN(size, JFR_HEADER_BYTES - 1); left > 0; left--) {
        if (memcmp(bytes + size - left, JFR_MAGIC, JFR_MIN(left, sizeof JFR_MAGIC)) == 0)
            return true;
    }
    return false;
}
