#include "fuzz/digest.h"

#include "base/hash.h"
#include "base/text.h"
#include "fuzz/target.h"

/* Constants may form cycles, and a small container may hold a great deal. */
enum {
    MAX_DEPTH = 8,
    MAX_VALUES_PER_EVENT = 200,
    MAX_EVENTS = 20000,
};

typedef struct {
    uint64_t hash;
    size_t values_left;
} event_hasher;

static void mix(event_hasher *hasher, uint64_t number)
{
    hasher->hash = (hasher->hash ^ number ^ hasher->hash >> 29) * 0x9e3779b97f4a7c15u + 1;
}

static void mix_text(event_hasher *hasher, jfr_string text)
{
    mix(hasher, jfr_hash_bytes(text.data, text.size, 0));
}

static void mix_scalar(event_hasher *hasher, jfr_value value)
{
    if (value.kind == JFR_KIND_STRING) {
        jfr_string text = jfr_value_string(value);
        REQUIRE(jfr_is_utf8(text.data, text.size));
        mix_text(hasher, text);
        return;
    }
    double real = jfr_value_double(value);
    mix_text(hasher, (jfr_string){(const char *)&real, sizeof real});
    mix(hasher, (uint64_t)jfr_value_long(value));
}

static void mix_value(event_hasher *hasher, jfr_value value, unsigned depth)
{
    mix(hasher, value.kind);
    if (value.kind != JFR_KIND_OBJECT && value.kind != JFR_KIND_ARRAY) {
        mix_scalar(hasher, value);
        return;
    }
    mix(hasher, jfr_value_count(value));
    jfr_value item;
    jfr_items items = jfr_value_items(value);
    while (depth < MAX_DEPTH && hasher->values_left > 0 && jfr_items_next(&items, &item)) {
        hasher->values_left--;
        mix_value(hasher, item, depth + 1);
    }
}

static void add_chunk(digest *sum, const jfr_chunk *chunk)
{
    jfr_event event;
    for (jfr_events events = jfr_chunk_events(chunk); jfr_events_next(&events, &event);) {
        if (++sum->events > MAX_EVENTS) {
            sum->hash = 0;
            continue;
        }
        event_hasher hasher = {.values_left = MAX_VALUES_PER_EVENT};
        mix_text(&hasher, jfr_string_of(jfr_type_name(event.type)));
        mix_value(&hasher, event.value, 0);
        sum->hash += hasher.hash;
    }
    sum->chunks++;
    sum->damaged |= jfr_chunk_damage(chunk, NULL) != JFR_OK;
}

digest digest_of_reader(jfr_reader *reader)
{
    digest sum = {0};
    jfr_chunk *chunk;
    jfr_error err;
    for (jfr_status status; (status = jfr_reader_next(reader, &chunk, &err)) != JFR_END;) {
        if (status == JFR_OK) {
            add_chunk(&sum, chunk);
            jfr_chunk_free(chunk);
        } else {
            REQUIRE(!chunk && err.status == status && err.message[0]);
            sum.damaged = true;
        }
    }
    jfr_reader_close(reader);
    return sum;
}

digest digest_of_memory(const void *data, size_t size)
{
    jfr_reader *reader;
    REQUIRE(jfr_reader_open_memory(&reader, data, size, &FUZZ_READER_OPTS, NULL) == JFR_OK);
    return digest_of_reader(reader);
}
