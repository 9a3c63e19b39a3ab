/* Adds events up without parsing them.
 *
 * Nearly all of a large chunk is short records of a few types, each a row of varints. Parsing one
 * takes a branch for each byte, and the processor cannot foresee those. Two caches avoid that:
 *
 * - Layouts. One vector instruction gathers the top bits of a record's bytes, which mark where each
 *   varint ends. Records of one type and size with the same pattern have their fields in the same
 *   places, and a type has few patterns. So the places are worked out once for each: where the key
 *   lies (the bytes from the first selected field to the last) and where the number to add up does.
 * - Sums. Equal bytes mean equal fields, so the key is hashed and compared as it is stored. Its
 * slot holds a count and a sum, and the offset of a record that has the key.
 *
 * A record whose key is not held is parsed and goes to the caller as a row, and takes over a slot.
 * The sums that it evicts go to the caller too, as the row of their remembered record. So the
 * caller sees each key first in the file's order, must add up rows with equal keys, and no input
 * makes this much slower than reading rows. Long records, and keys or numbers that are too wide, go
 * as rows. */
#include "base/varint_bulk.h"
#include "reader/chunk.h"
#include "reader/query.h"

enum {
    BATCH_ROWS = 64
};

static void give_rows(jfr_events *events, const jfr_query *query, const jfr_sum_request *request)
{
    jfr_row rows[BATCH_ROWS];
    for (size_t count; (count = jfr_events_next_rows(events, query, rows, BATCH_ROWS)) > 0;) {
        for (size_t at = 0; at < count; at++)
            request->take(request->context, &rows[at], 1);
    }
}

#if JFR_HAS_VECTOR_PATH

enum {
    MAX_KEY_BYTES = 15,  /* One more tells the selection. */
    MAX_VALUE_BYTES = 4, /* So that a slot's count overflows before its sum does. */
    SUM_BITS = 32 + 7 * MAX_VALUE_BYTES / 2,
    LAYOUT_COUNT = 1024,
    MAX_SLOT_BITS = 13,
    BYTES_PER_SLOT = 512, /* Of the chunk: a small one is not worth clearing a large cache. */
    SHORT_RECORD_BYTES = 0x80,
    PREFETCH_BYTES = 1024,
};

#define PAYLOAD_BITS UINT64_C(0x7f7f7f7f7f7f7f7f)
#define ONE_EVENT (UINT64_C(1) << SUM_BITS)

typedef struct {
    _Alignas(64) uint64_t head;
    uint64_t head_mask; /* The head is the record's size and type, as stored. */
    uint64_t low_mask, high_mask, salt;
    uint64_t value_mask;
    uint32_t pattern;
    uint32_t key_at, value_at;
} record_layout;

typedef struct {
    uint64_t low, high;
    uint64_t totals; /* The count above the sum, so that one addition serves both. */
    size_t offset;   /* Of an event with this key, which has been given already. */
} sum_slot;

typedef struct {
    const jfr_chunk *chunk;
    const jfr_query *query;
    const jfr_sum_request *request;
    size_t type_at; /* In the latest record that had a layout made. */
    bool has_wide_keys;
    unsigned slot_bits;
    record_layout *layouts;
    sum_slot *slots;
} sum_cache;

JFR_ALWAYS_INLINE uint64_t load_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Gives the record's event, if it is selected, and tells where the next record begins. */
static const uint8_t *give_one(const sum_cache *cache, const uint8_t *record, const sum_slot *sums)
{
    jfr_events one = {cache->chunk, record, record + 1};
    jfr_row row;
    if (jfr_events_next_rows(&one, cache->query, &row, 1) == 1) {
        if (sums)
            row.columns[cache->request->column] = (int64_t)(sums->totals % ONE_EVENT);
        cache->request->take(cache->request->context, &row, sums ? sums->totals / ONE_EVENT : 1);
    }
    return one.next;
}

static void give_sums(const sum_cache *cache, const sum_slot *slot)
{
    if (slot->totals > 0 && slot->low != 0)
        give_one(cache, cache->chunk->data + slot->offset, slot);
}

JFR_VECTOR_CODE JFR_ALWAYS_INLINE uint32_t pattern_of(const uint8_t *record, size_t size)
{
    uint32_t more = (uint32_t)_mm256_movemask_epi8(_mm256_loadu_si256((const void *)record));
    return _bzhi_u32(more, (uint32_t)size);
}

/* The hash's bits are taken where they make an offset without a shift. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE record_layout *
layout_for(record_layout *layouts, uint32_t pattern, size_t size, uint8_t type)
{
    size_t hash = _mm_crc32_u8(pattern + (uint32_t)size, type);
    return (record_layout *)(void *)((char *)layouts +
                                     (hash & (LAYOUT_COUNT - 1) * sizeof *layouts));
}

/* Where the first byte after a varint's end lies; past 64 if the record lacks that varint. */
JFR_VECTOR_CODE static uint32_t after(uint64_t which_end, uint64_t ends)
{
    return (uint32_t)_tzcnt_u64(_pdep_u64(which_end, ends)) + 1;
}

JFR_VECTOR_CODE static bool lay_out_columns(record_layout *layout, const selection *chosen,
                                            size_t summed, uint64_t ends)
{
    uint32_t key_from = UINT32_MAX, key_to = 0;
    for (size_t column = 0; column < chosen->column_count; column++) {
        const jfr_field *field = chosen->fields[column];
        if (!field || chosen->end_before[column] == 1)
            continue;
        uint32_t from = after(chosen->end_before[column], ends),
                 to = after(chosen->end_before[column] << 1, ends);
        if (column != summed) {
            key_from = JFR_MIN(key_from, from);
            key_to = JFR_MAX(key_to, to);
        } else if (to - from <= MAX_VALUE_BYTES &&
                   (field->is_constant || field->type->kind >= JFR_KIND_INT)) {
            layout->value_at = from;
            layout->value_mask = _bzhi_u64(PAYLOAD_BITS, 8 * (to - from));
        } else {
            return false;
        }
    }
    if (key_to == 0 || key_to - key_from > MAX_KEY_BYTES)
        return false;
    /* The top bits of the key's bytes stay in: they tell 1 then 2 from 129. */
    uint32_t key_bits = 8 * (key_to - key_from);
    layout->key_at = key_from;
    layout->low_mask = _bzhi_u64(UINT64_MAX, JFR_MIN(key_bits, 56));
    layout->high_mask = key_bits > 56 ? _bzhi_u64(UINT64_MAX, key_bits - 56) : 0;
    return true;
}

/* False if the record must go as a row. One that is not selected gets the key 0, whose sums are
 * never given, so that passing over it takes no branch. */
JFR_VECTOR_CODE static bool learn_layout(sum_cache *cache, const uint8_t *record)
{
    uint64_t size = jfr_short_varint(record);
    uint64_t ends = _bzhi_u64(jfr_varint_ends(record), (uint32_t)JFR_MIN(size, 31));
    uint32_t type_at = after(1, ends), head_bytes = after(2, ends);
    if (size >= SHORT_RECORD_BYTES || head_bytes > sizeof(uint64_t))
        return false;
    uint64_t type_id = jfr_short_varint(record + type_at);
    size_t number = type_id < DIRECT_TYPE_IDS ? cache->query->by_small_id[type_id] : SIZE_MAX;
    if (number > UINT8_MAX)
        return false;
    record_layout layout = {.head_mask = _bzhi_u64(UINT64_MAX, 8 * head_bytes),
                            .salt = (uint64_t)number << 56,
                            .pattern = pattern_of(record, size)};
    layout.head = load_word(record) & layout.head_mask;
    const selection *chosen = &cache->query->selections.items[number];
    const jfr_sum_request *request = cache->request;
    if (number != 0 &&
        (chosen->tag >= 64 || !(request->tags >> chosen->tag & 1) ||
         request->column >= chosen->column_count || !_pdep_u64(chosen->last_end, ends) ||
         !lay_out_columns(&layout, chosen, request->column, ends)))
        return false;
    cache->type_at = type_at;
    cache->has_wide_keys |= layout.high_mask != 0;
    *layout_for(cache->layouts, layout.pattern, size, record[type_at]) = layout;
    return true;
}

JFR_ALWAYS_INLINE bool holds(const sum_slot *slot, uint64_t low, uint64_t high, bool wide)
{
    return slot->low == low && (!wide || slot->high == high);
}

/* Adds up records until one has no layout, or misses: then *missed is where it belongs, and its key
 * is in *fresh. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE const uint8_t *add_hits(sum_cache *cache, const uint8_t *at,
                                                          const uint8_t *stop, bool wide,
                                                          sum_slot **missed, sum_slot *fresh)
{
    size_t type_at = cache->type_at;
    unsigned hash_shift = 64 - cache->slot_bits;
    record_layout *layouts = cache->layouts;
    sum_slot *slots = cache->slots;
    for (size_t size; at < stop; at += size) {
        __builtin_prefetch(at + PREFETCH_BYTES);
        size = at[0] & 0x7f;
        uint32_t pattern = pattern_of(at, size);
        const record_layout *layout = layout_for(layouts, pattern, size, at[type_at]);
        if (JFR_UNLIKELY(layout->pattern != pattern ||
                         (load_word(at) & layout->head_mask) != layout->head))
            break;
        uint64_t low = (load_word(at + layout->key_at) & layout->low_mask) | layout->salt;
        uint64_t high = wide ? load_word(at + layout->key_at + 7) & layout->high_mask : 0;
        size_t home = ((low + high) * 0x9e3779b97f4a7c15u) >> hash_shift;
        uint64_t added =
            _pext_u64(load_word(at + layout->value_at), layout->value_mask) | ONE_EVENT;
        sum_slot *slot = &slots[home];
        /* A key may also lie beside its home, so that two busy ones do not evict each other. */
        bool is_held = JFR_LIKELY(holds(slot, low, high, wide)) ||
                       holds(slot = &slots[home ^ 1], low, high, wide);
        uint64_t totals;
        if (JFR_UNLIKELY(!is_held || __builtin_add_overflow(slot->totals, added, &totals))) {
            *missed = is_held || slot->totals < slots[home].totals ? slot : &slots[home];
            *fresh = (sum_slot){low, high, 0, (size_t)(at - cache->chunk->data)};
            break;
        }
        slot->totals = totals;
    }
    return at;
}

JFR_VECTOR_CODE static void sum_through_cache(sum_cache *cache, jfr_events *events)
{
    const jfr_chunk *chunk = cache->chunk;
    /* Only short records get a layout, so none that begins before this can overrun the chunk. */
    size_t safe_bytes = chunk->header.size - JFR_MIN(chunk->header.size, SHORT_RECORD_BYTES);
    const uint8_t *stop = JFR_MIN(events->stop, chunk->data + safe_bytes);
    while (events->next < stop) {
        sum_slot *missed = NULL, fresh;
        events->next = cache->has_wide_keys
                           ? add_hits(cache, events->next, stop, true, &missed, &fresh)
                           : add_hits(cache, events->next, stop, false, &missed, &fresh);
        if (missed) {
            give_sums(cache, missed);
            *missed = fresh;
        }
        if (missed || (events->next < stop && !learn_layout(cache, events->next)))
            events->next = give_one(cache, events->next, NULL);
    }
    for (size_t at = 0; at < (size_t)1 << cache->slot_bits; at++)
        give_sums(cache, &cache->slots[at]);
}

static jfr_status sum_with_vectors(jfr_events *events, const jfr_query *query,
                                   const jfr_sum_request *request, jfr_error *err)
{
    unsigned slot_bits = 4;
    while (slot_bits < MAX_SLOT_BITS &&
           (size_t)BYTES_PER_SLOT << slot_bits < (size_t)(events->stop - events->next))
        slot_bits++;
    sum_cache cache = {
        .chunk = events->chunk,
        .query = query,
        .request = request,
        .slot_bits = slot_bits,
        .layouts = aligned_alloc(_Alignof(record_layout), LAYOUT_COUNT * sizeof(record_layout)),
        .slots = aligned_alloc(2 * sizeof(sum_slot), sizeof(sum_slot) << slot_bits),
    };
    bool has_memory = cache.layouts && cache.slots;
    if (has_memory) {
        memset(cache.slots, 0, sizeof(sum_slot) << slot_bits);
        for (size_t at = 0; at < LAYOUT_COUNT; at++)
            cache.layouts[at] = (record_layout){.head = 1}; /* Under no mask: it fits nothing. */
        sum_through_cache(&cache, events);
    }
    free(cache.layouts);
    free(cache.slots);
    return has_memory ? JFR_OK : jfr_fail_nomem(err);
}

#endif

jfr_status jfr_events_sum(jfr_events *events, const jfr_query *query,
                          const jfr_sum_request *request, jfr_error *err)
{
#if JFR_HAS_VECTOR_PATH
    if (request->tags != 0 && events->next < events->stop &&
        query->schema == events->chunk->schema && jfr_vector_path_usable())
        JFR_TRY(sum_with_vectors(events, query, request, err));
#else
    (void)err;
#endif
    give_rows(events, query, request);
    return JFR_OK;
}
