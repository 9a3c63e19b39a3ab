/* Adds events up without parsing them.
 *
 * Nearly all of a large chunk is short records of a few types, each a row of varints. Parsing one
 * takes a branch for each byte, and the processor cannot predict those. Two caches avoid that:
 *
 * - Layouts. One vector instruction gathers the top bits of a record's bytes, which mark where each
 *   varint ends. Records of one type and size with the same pattern have their fields in the same
 *   places, and a type has few patterns. So the places are worked out once for each: where the key
 *   lies (the bytes from the first selected field to the last) and where the number to add up does.
 * - Sums. Equal bytes mean equal fields, so the key is hashed and compared as it is stored. Its
 *   slot holds a count and a sum, and the caller's number for the key.
 *
 * A record whose key is not held is parsed and goes to the caller as a row, and takes over a slot.
 * The sums that it evicts go to the caller too. So the caller sees each key first in the file's
 * order, and no input makes this much slower than reading rows. Long records, and keys or numbers
 * that are too wide, go as rows.
 *
 * Summing by time costs one more comparison: events come in runs that lie in one cell, so the loop
 * only checks that an event is still within the ticks of the current one. */
#include "reader/sum.h"

#include "base/clamped.h"
#include "base/units.h"
#include "base/varint_bulk.h"
#include "reader/chunk.h"
#include "reader/query.h"

enum {
    BATCH_ROWS = 64
};

static void give_rows(jfr_events *events, const jfr_query *query, const jfr_grouping *request)
{
    jfr_row rows[BATCH_ROWS];
    for (size_t count; (count = jfr_events_next_rows(events, query, rows, BATCH_ROWS)) > 0;) {
        for (size_t at = 0; at < count; at++)
            request->take(request->context, &rows[at]);
    }
}

#if JFR_HAS_VECTOR_PATH

enum {
    MAX_KEY_BYTES = 15,  /* A 16th byte identifies the selection. */
    MAX_VALUE_BYTES = 4, /* So that a slot's count overflows before its sum does. */
    SUM_BITS = 32 + 7 * MAX_VALUE_BYTES / 2,
    LAYOUT_COUNT = 1024,
    MAX_SLOT_BITS = 13,
    BYTES_PER_SLOT = 512, /* Of the chunk: a small one is not worth clearing a large cache. */
    SHORT_RECORD_BYTES = 0x80,
    PREFETCH_BYTES = 1024,
    STRETCH_BYTES = 4096,
    MIN_RECORD_BYTES = 2,
    MIN_STRETCH_BYTES = 128,
    OTHER_TYPE = 63, /* In a set of types: any that has no bit of its own. */
};

#define PAYLOAD_BITS UINT64_C(0x7f7f7f7f7f7f7f7f)
#define ONE_EVENT (UINT64_C(1) << SUM_BITS)

typedef struct {
    _Alignas(64) uint64_t head;
    uint64_t head_mask; /* The head is the record's size and type, as stored. */
    uint64_t low_mask, high_mask, salt;
    uint64_t time_mask;
    uint32_t value_mask;
    uint32_t pattern;
    uint8_t key_at, value_at, time_at;
    int8_t time_counts;  /* -1 or 0, as a mask. */
    uint8_t type_number; /* Its place in type_ids. */
} record_layout;

typedef struct {
    uint64_t low, high;
    uint64_t totals; /* The count above the sum, so that one addition serves both. */
    uint32_t group;
    uint32_t cell;
} sum_slot;

typedef struct {
    const jfr_chunk *chunk;
    const jfr_query *query;
    const jfr_grouping *request;
    /* The current cell has these ticks. They are spread over bytes as in a varint, which keeps
     * their order and spares decoding. */
    uint64_t first_tick, tick_count;
    uint32_t cell, far_cell_count;
    size_t type_at; /* In the latest record that had a layout made. */
    bool has_wide_keys;
    size_t slot_offset_mask; /* That of the last slot, in bytes. */
    record_layout *layouts;
    sum_slot *slots;
    jfr_listed_event *listed; /* Room for a stretch. */
    uint64_t types_seen;      /* In the current stretch: bits by the place in type_ids. */
    size_t type_count;
    uint16_t type_ids[OTHER_TYPE];
} sum_cache;

JFR_ALWAYS_INLINE uint64_t load_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Gives the record's event, if it is selected, and tells where the next record begins. */
static const uint8_t *give_one(const sum_cache *cache, const uint8_t *record, uint32_t *group)
{
    jfr_events one = {cache->chunk, record, record + 1};
    jfr_row row;
    if (jfr_events_next_rows(&one, cache->query, &row, 1) == 1)
        *group = cache->request->take(cache->request->context, &row);
    return one.next;
}

static void give_sums(const sum_cache *cache, const sum_slot *slot)
{
    if (slot->totals > 0 && slot->low != 0 && !cache->request->list)
        cache->request->add(cache->request->context, slot->group, slot->totals / ONE_EVENT,
                            (int64_t)(slot->totals % ONE_EVENT));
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
                                            const sum_cache *cache, uint64_t ends)
{
    uint32_t key_from = UINT32_MAX, key_to = 0;
    for (size_t column = 0; column < chosen->column_count; column++) {
        const jfr_field *field = chosen->fields[column];
        if (!field || chosen->end_before[column] == 1)
            continue;
        uint32_t from = after(chosen->end_before[column], ends),
                 to = after(chosen->end_before[column] << 1, ends);
        if (cache->request->cells && column == cache->request->cells->column) {
            if (to - from > sizeof(uint64_t) || field->type->kind != JFR_KIND_LONG)
                return false;
            layout->time_at = (uint8_t)from;
            layout->time_mask = _bzhi_u64(PAYLOAD_BITS, 8 * (to - from));
            layout->time_counts = -1;
        } else if (column != cache->request->column) {
            key_from = JFR_MIN(key_from, from);
            key_to = JFR_MAX(key_to, to);
        } else if (to - from <= MAX_VALUE_BYTES &&
                   (field->is_constant || field->type->kind >= JFR_KIND_INT)) {
            layout->value_at = (uint8_t)from;
            layout->value_mask = (uint32_t)_bzhi_u64(PAYLOAD_BITS, 8 * (to - from));
        } else {
            return false;
        }
    }
    if (key_to == 0 || key_to - key_from > MAX_KEY_BYTES)
        return false;
    /* The top bits of the key's bytes stay in: they tell 1 then 2 from 129. */
    uint32_t key_bits = 8 * (key_to - key_from);
    layout->key_at = (uint8_t)key_from;
    layout->low_mask = _bzhi_u64(UINT64_MAX, JFR_MIN(key_bits, 56));
    layout->high_mask = key_bits > 56 ? _bzhi_u64(UINT64_MAX, key_bits - 56) : 0;
    return true;
}

static uint8_t type_number_of(sum_cache *cache, uint16_t type_id)
{
    size_t at = 0;
    while (at < cache->type_count && cache->type_ids[at] != type_id)
        at++;
    if (at == cache->type_count && at < OTHER_TYPE)
        cache->type_ids[cache->type_count++] = type_id;
    return (uint8_t)at;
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
    const jfr_grouping *request = cache->request;
    if (number != 0 &&
        (chosen->tag >= 64 || !(request->tags >> chosen->tag & 1) ||
         request->column >= chosen->column_count || !_pdep_u64(chosen->last_end, ends) ||
         !lay_out_columns(&layout, chosen, cache, ends)))
        return false;
    layout.type_number = type_number_of(cache, (uint16_t)type_id);
    cache->type_at = type_at;
    cache->has_wide_keys |= layout.high_mask != 0;
    *layout_for(cache->layouts, layout.pattern, size, record[type_at]) = layout;
    return true;
}

JFR_ALWAYS_INLINE bool has_key(const sum_slot *slot, const sum_slot *key, bool wide)
{
    return slot->low == key->low && (!wide || slot->high == key->high);
}

JFR_ALWAYS_INLINE bool holds(const sum_slot *slot, const sum_slot *key, bool wide, bool timed)
{
    return has_key(slot, key, wide) && (!timed || slot->cell == key->cell);
}

/* The times that share a cell. */
typedef struct {
    int64_t first_ns, last_ns;
    uint32_t number;
} time_cell;

/* Even numbers count cells from the chunk's start. All that is not selected has the number 1, and a
 * cell too far away to be counted gets a new odd one each time. */
static time_cell cell_at(sum_cache *cache, int64_t time_ns)
{
    jfr_time_cells cells = *cache->request->cells;
    if (time_ns < cells.from_ns)
        return (time_cell){INT64_MIN, cells.from_ns - 1, 1};
    if (time_ns > cells.to_ns)
        return (time_cell){cells.to_ns + 1, INT64_MAX, 1};
    if (cells.width_ns == 0)
        return (time_cell){cells.from_ns, cells.to_ns, 0};
    int64_t away =
        subtract_clamped(time_ns / cells.width_ns, cache->chunk->info.start_ns / cells.width_ns);
    bool is_near = away > INT32_MIN / 2 && away < INT32_MAX / 2;
    uint32_t number = is_near ? (uint32_t)away * 2 : 2 * ++cache->far_cell_count + 1;
    if (time_ns < 0)
        return (time_cell){time_ns, time_ns, number};
    int64_t start_ns = time_ns - time_ns % cells.width_ns;
    return (time_cell){JFR_MAX(start_ns, cells.from_ns),
                       JFR_MIN(add_clamped(start_ns, cells.width_ns - 1), cells.to_ns), number};
}

/* Makes the cell of this time the current one. Its first and last few ticks may be left out, which
 * costs only another call. */
JFR_VECTOR_CODE static __attribute__((noinline)) void enter_cell(sum_cache *cache,
                                                                 uint64_t spread_tick)
{
    const jfr_chunk *chunk = cache->chunk;
    uint64_t tick = _pext_u64(spread_tick, PAYLOAD_BITS), last_tick = (UINT64_C(1) << 56) - 1;
    int64_t time_ns = jfr_chunk_ticks_to_epoch_ns(chunk, (int64_t)tick);
    time_cell cell = cell_at(cache, time_ns);
    double ticks_per_ns = (double)chunk->info.ticks_per_second / NS_PER_SECOND;
    double before = ((double)subtract_clamped(time_ns, cell.first_ns) - 1) * ticks_per_ns;
    double after = ((double)subtract_clamped(cell.last_ns, time_ns) - 1) * ticks_per_ns;
    uint64_t first = tick - (uint64_t)JFR_MAX(JFR_MIN(before, (double)tick / 2), 0);
    uint64_t last = JFR_MIN(tick + (uint64_t)JFR_MAX(JFR_MIN(after, 0x1p56), 0), last_tick);
    if (jfr_chunk_ticks_to_epoch_ns(chunk, (int64_t)first) < cell.first_ns ||
        jfr_chunk_ticks_to_epoch_ns(chunk, (int64_t)last) > cell.last_ns)
        first = last = tick;
    cache->first_tick = _pdep_u64(first, PAYLOAD_BITS);
    cache->tick_count = _pdep_u64(last, PAYLOAD_BITS) - cache->first_tick + 1;
    cache->cell = cell.number;
}

/* Of a key's two slots, one of an earlier cell, or else the one that has added up less. */
JFR_ALWAYS_INLINE sum_slot *slot_to_evict(sum_slot *home, sum_slot *beside, uint32_t cell)
{
    if (home->cell != cell || beside->cell != cell)
        return home->cell != cell ? home : beside;
    return beside->totals < home->totals ? beside : home;
}

typedef enum {
    SUM_ALL,
    SUM_BY_CELL,
    LIST_BY_CELL,
} sum_mode;

typedef struct {
    const uint8_t *end;
    sum_slot key;
    uint64_t value, spread_tick;
} keyed_record;

/* False if the record has no layout. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE bool read_key(sum_cache *cache, const uint8_t *at, bool wide,
                                                bool timed, uint64_t *types_seen, keyed_record *out)
{
    __builtin_prefetch(at + PREFETCH_BYTES);
    size_t size = at[0] & 0x7f;
    uint32_t pattern = pattern_of(at, size);
    const record_layout *layout = layout_for(cache->layouts, pattern, size, at[cache->type_at]);
    if (JFR_UNLIKELY(layout->pattern != pattern ||
                     (load_word(at) & layout->head_mask) != layout->head))
        return false;
    *types_seen |= UINT64_C(1) << layout->type_number;
    uint64_t tick = load_word(at + layout->time_at) & layout->time_mask;
    if (timed && JFR_UNLIKELY(((tick - cache->first_tick) & (uint64_t)layout->time_counts) >=
                              cache->tick_count))
        enter_cell(cache, tick);
    *out = (keyed_record){
        .end = at + size,
        .key = {.low = (load_word(at + layout->key_at) & layout->low_mask) | layout->salt,
                .high = wide ? load_word(at + layout->key_at + 7) & layout->high_mask : 0,
                .cell = timed ? cache->cell : 0},
        .value = _pext_u64(load_word(at + layout->value_at), layout->value_mask),
        .spread_tick = tick};
    return true;
}

/* Takes records until one has no layout, or misses: then *missed is where it belongs, and its key
 * is in *fresh. Each key is read a record before its slot is, so that the two waits overlap. */
JFR_VECTOR_CODE JFR_ALWAYS_INLINE const uint8_t *add_hits(sum_cache *cache, const uint8_t *at,
                                                          const uint8_t *stop, bool wide,
                                                          sum_mode mode, sum_slot **missed,
                                                          sum_slot *fresh)
{
    bool timed = mode != SUM_ALL;
    jfr_listed_event *listed = cache->listed;
    uint64_t types_seen = cache->types_seen;
    keyed_record next;
    for (bool has_next = read_key(cache, at, wide, timed, &types_seen, &next); has_next;) {
        keyed_record record = next;
        has_next = JFR_LIKELY(record.end < stop) &&
                   read_key(cache, record.end, wide, timed, &types_seen, &next);
        size_t offset =
            _mm_crc32_u64(0, record.key.low + record.key.high) & cache->slot_offset_mask;
        sum_slot *home = (sum_slot *)(void *)((char *)cache->slots + offset), *slot = home;
        /* The cache is two-way associative, so that two hot keys do not evict each other. */
        bool is_held =
            JFR_LIKELY(holds(slot, &record.key, wide, timed)) ||
            holds(slot = &cache->slots[(home - cache->slots) ^ 1], &record.key, wide, timed);
        uint64_t totals;
        if (JFR_UNLIKELY(!is_held ||
                         __builtin_add_overflow(slot->totals, record.value | ONE_EVENT, &totals))) {
            *missed = is_held ? slot : slot_to_evict(home, slot, record.key.cell);
            *fresh = record.key;
            break;
        }
        slot->totals = totals;
        if (mode == LIST_BY_CELL) {
            *listed = (jfr_listed_event){(int64_t)_pext_u64(record.spread_tick, PAYLOAD_BITS),
                                         (uint32_t)record.value, slot->group};
            listed += record.key.low != 0;
        }
        at = record.end;
    }
    cache->types_seen = types_seen;
    if (mode == LIST_BY_CELL && listed != cache->listed)
        cache->request->list(cache->request->context, cache->listed,
                             (size_t)(listed - cache->listed));
    return at;
}

JFR_VECTOR_CODE JFR_ALWAYS_INLINE const uint8_t *
add_hits_in_mode(sum_cache *cache, const uint8_t *at, const uint8_t *stop, bool wide,
                 sum_slot **missed, sum_slot *fresh)
{
    if (!cache->request->cells)
        return add_hits(cache, at, stop, wide, SUM_ALL, missed, fresh);
    return cache->request->list ? add_hits(cache, at, stop, wide, LIST_BY_CELL, missed, fresh)
                                : add_hits(cache, at, stop, wide, SUM_BY_CELL, missed, fresh);
}

/* Notes the records since the last call, if they are worth skipping. */
static void end_stretch(sum_cache *cache, const uint8_t *from, const uint8_t *to)
{
    uint64_t types = cache->types_seen;
    cache->types_seen = 0;
    if (!cache->request->stretches || to - from < MIN_STRETCH_BYTES || types >> OTHER_TYPE ||
        __builtin_popcountll(types) > JFR_STRETCH_TYPES)
        return;
    const uint8_t *first = cache->chunk->data;
    jfr_stretch stretch = {(uint32_t)(from - first), (uint32_t)(to - first), {0}};
    for (size_t at = 0; types != 0; types &= types - 1)
        stretch.type_ids[at++] = cache->type_ids[__builtin_ctzll(types)];
    jfr_stretches_add(cache->request->stretches, stretch);
}

JFR_VECTOR_CODE static void sum_stretch(sum_cache *cache, jfr_events *events, const uint8_t *stop)
{
    const uint8_t *from = events->next;
    while (events->next < stop) {
        sum_slot *missed = NULL, fresh;
        const uint8_t *at = events->next;
        events->next = cache->has_wide_keys
                           ? add_hits_in_mode(cache, at, stop, true, &missed, &fresh)
                           : add_hits_in_mode(cache, at, stop, false, &missed, &fresh);
        if (missed) {
            give_sums(cache, missed);
            *missed = fresh;
            events->next = give_one(cache, events->next, &missed->group);
        } else if (events->next < stop && !learn_layout(cache, events->next)) {
            end_stretch(cache, from, events->next);
            from = events->next = give_one(cache, events->next, &fresh.group);
        }
    }
    end_stretch(cache, from, events->next);
}

static void sum_through_cache(sum_cache *cache, jfr_events *events)
{
    const jfr_chunk *chunk = cache->chunk;
    /* Only short records get a layout, so none that begins before this can overrun the chunk. */
    size_t safe_bytes = chunk->header.size - JFR_MIN(chunk->header.size, SHORT_RECORD_BYTES);
    const uint8_t *stop = JFR_MIN(events->stop, chunk->data + safe_bytes);
    while (events->next < stop)
        sum_stretch(cache, events, events->next + JFR_MIN(stop - events->next, STRETCH_BYTES));
    for (size_t at = 0; at <= cache->slot_offset_mask / sizeof(sum_slot); at++)
        give_sums(cache, &cache->slots[at]);
}

static jfr_status sum_with_vectors(jfr_events *events, const jfr_query *query,
                                   const jfr_grouping *request, jfr_error *err)
{
    jfr_listed_event listed[STRETCH_BYTES / MIN_RECORD_BYTES];
    unsigned slot_bits = 4;
    while (slot_bits < MAX_SLOT_BITS &&
           (size_t)BYTES_PER_SLOT << slot_bits < (size_t)(events->stop - events->next))
        slot_bits++;
    sum_cache cache = {
        .chunk = events->chunk,
        .query = query,
        .request = request,
        .listed = listed,
        .first_tick = UINT64_MAX, /* No event has it. */
        .tick_count = 1,
        .slot_offset_mask = (sizeof(sum_slot) << slot_bits) - sizeof(sum_slot),
        .layouts = aligned_alloc(_Alignof(record_layout), LAYOUT_COUNT * sizeof(record_layout)),
        .slots = aligned_alloc(2 * sizeof(sum_slot), sizeof(sum_slot) << slot_bits),
    };
    bool has_memory = cache.layouts && cache.slots;
    if (has_memory) {
        memset(cache.slots, 0, sizeof(sum_slot) << slot_bits);
        for (size_t at = 0; at < LAYOUT_COUNT; at++)
            cache.layouts[at] = (record_layout){.head = 1}; /* With mask 0, no record matches. */
        sum_through_cache(&cache, events);
    }
    free(cache.layouts);
    free(cache.slots);
    return has_memory ? JFR_OK : jfr_fail_nomem(err);
}

#endif

jfr_status jfr_events_group(jfr_events *events, const jfr_query *query, const jfr_grouping *request,
                            jfr_error *err)
{
#if JFR_HAS_VECTOR_PATH
    if (request->tags != 0 && events->chunk->header.size <= UINT32_MAX &&
        events->next < events->stop && query->schema == events->chunk->schema &&
        jfr_vector_path_usable())
        JFR_TRY(sum_with_vectors(events, query, request, err));
#else
    (void)err;
#endif
    give_rows(events, query, request);
    return JFR_OK;
}
