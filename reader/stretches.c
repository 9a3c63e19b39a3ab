#include "reader/stretches.h"

#include "reader/chunk.h"
#include "reader/query.h"

#include <string.h>

void jfr_stretches_add(jfr_stretch_list *list, jfr_stretch stretch)
{
    jfr_stretch *last = list->count > 0 ? &list->items[list->count - 1] : NULL;
    if (list->count > 0 && last->to_bytes == stretch.from_bytes &&
        memcmp(last->type_ids, stretch.type_ids, sizeof stretch.type_ids) == 0)
        last->to_bytes = stretch.to_bytes;
    else
        (void)jfr_vec_push(list, stretch);
}

static bool selects_any(const jfr_query *query, const jfr_stretch *stretch)
{
    for (size_t at = 0; at < JFR_STRETCH_TYPES; at++) {
        if (query->by_small_id[stretch->type_ids[at]] != 0)
            return true;
    }
    return false;
}

jfr_stretch_skipper jfr_skipper_of(const jfr_stretch_list *list, const jfr_query *query,
                                   jfr_events events)
{
    return (jfr_stretch_skipper){list, query, .rest = events};
}

static void begin_part(jfr_stretch_skipper *skipper)
{
    jfr_events *part = &skipper->part, *rest = &skipper->rest;
    *part = *rest;
    rest->next = rest->stop;
    while (skipper->next_stretch < skipper->list->count) {
        const jfr_stretch *stretch = &skipper->list->items[skipper->next_stretch++];
        const uint8_t *from = rest->chunk->data + stretch->from_bytes;
        if (from >= part->next && !selects_any(skipper->query, stretch)) {
            part->stop = JFR_MIN(part->stop, from);
            rest->next = rest->chunk->data + stretch->to_bytes;
            return;
        }
    }
}

size_t jfr_skipper_next_rows(jfr_stretch_skipper *skipper, jfr_row *rows, size_t capacity)
{
    size_t count = 0;
    while (count < capacity) {
        if (skipper->part.chunk)
            count += jfr_events_next_rows(&skipper->part, skipper->query, rows + count,
                                          capacity - count);
        if (count == capacity || skipper->rest.next >= skipper->rest.stop)
            break;
        begin_part(skipper);
    }
    return count;
}
