#include "agent/sampling/location_store.h"

#include "agent/sampling/locations.h"
#include "base/interner.h"

#include <string.h>

enum {
    /* Past these, what has been learnt is dropped and learnt again. */
    MAX_STORED_FRAMES = 1 << 18,
    MAX_STORED_TEXT_BYTES = 8 << 20,

    MIN_UNUSED_LOCATIONS = 1 << 13, /* Fewer are not worth learning the others again. */
};

/* The locations of one generation. The one before is kept for samples that are still on their way.
 */
typedef struct {
    jfr_idmap first_frames;
    JFR_VEC(stored_frame) frames;
    jfr_interner texts;
} location_store;

static location_store stores[2];
static size_t found_in_chunk; /* A chunk asks about once for each location that it uses. */

static void free_store(location_store *store)
{
    jfr_idmap_free(&store->first_frames);
    jfr_vec_free(&store->frames);
    jfr_interner_free(&store->texts);
    *store = (location_store){0};
}

static void begin_generation(void)
{
    free_store(&stores[!(locations_generation() & 1)]);
    locations_next_generation();
}

void location_store_trim(void)
{
    size_t stored = stores[locations_generation() & 1].first_frames.count;
    if (stored > 2 * found_in_chunk + MIN_UNUSED_LOCATIONS)
        begin_generation();
    found_in_chunk = 0;
}

/* HotSpot keeps a hidden class as "p/C$$Lambda+0x1234", and JVMTI shows a dot for the plus. */
static jfr_string as_jvmti_names_it(jfr_string class_name, char *copy)
{
    const char *plus = memmem(class_name.data, class_name.size, "+0x", 3);
    if (!plus)
        return class_name;
    memcpy(copy, class_name.data, class_name.size);
    copy[plus - class_name.data] = '.';
    return (jfr_string){copy, class_name.size};
}

static bool store_frame(location_store *store, const location_frame *frame, bool is_last)
{
    stored_frame stored = {
        .line = frame->line, .bci = frame->bci, .type = frame->type, .is_last = is_last};
    const char *bytes = (const char *)(frame + 1);
    for (size_t which = 0; which < 3; bytes += frame->text_sizes[which++]) {
        jfr_string text = {bytes, frame->text_sizes[which]};
        char copy[LOCATION_MAX_TEXT_BYTES];
        if (which == 0)
            text = as_jvmti_names_it(text, copy);
        stored.texts[which] = jfr_intern(&store->texts, text.data, text.size);
        if (stored.texts[which] == JFR_ABSENT)
            return false;
    }
    return jfr_vec_push(&store->frames, stored);
}

void location_store_add(const location_record *location)
{
    location_store *store = &stores[location->key & 1];
    if (jfr_idmap_get(&store->first_frames, location->key) != JFR_ABSENT)
        return;
    uint32_t first = (uint32_t)store->frames.count;
    const location_frame *frame = (const location_frame *)(location + 1);
    for (uint32_t left = location->frame_count; left > 0; left--) {
        if (!store_frame(store, frame, left == 1))
            return;
        frame = (const location_frame *)((const uint8_t *)frame + location_frame_size(frame));
    }
    jfr_idmap_put(&store->first_frames, location->key, first);
    if ((location->key & 1) == (locations_generation() & 1) &&
        (store->frames.count > MAX_STORED_FRAMES ||
         store->texts.copies.total_bytes > MAX_STORED_TEXT_BYTES))
        begin_generation();
}

const stored_frame *location_store_find(uint64_t key)
{
    const location_store *store = &stores[key & 1];
    uint32_t first = jfr_idmap_get(&store->first_frames, key);
    found_in_chunk++;
    return first == JFR_ABSENT ? NULL : &store->frames.items[first];
}

void location_store_names(uint64_t key, const stored_frame *frame, jfr_string names[3])
{
    for (size_t which = 0; which < 3; which++)
        names[which] = jfr_interner_key(&stores[key & 1].texts, frame->texts[which]);
}

void location_store_free(void)
{
    free_store(&stores[0]);
    free_store(&stores[1]);
}

void location_store_abandon(void)
{
    memset(stores, 0, sizeof stores);
}
