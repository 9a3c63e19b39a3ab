#include "reader/stretches.h"

#include "reader/chunk.h"
#include "reader/query.h"

#include <string.h>

void jfr_stretches_add(jfr_stretch_list *list, jfr_stretch stretch)
{
    jfr_stretch *last = list->count > 0 ? &list->items[list->count - 1] : NULL;
    if (last && last->to_bytes == stretch.from_bytes &&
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

bool jfr_stretches_next_part(jfr_stretch_skipper *skipper, jfr_events *part)
{
    jfr_events *left = &skipper->left;
    while (left->next < left->stop) {
        *part = *left;
        left->next = left->stop;
        while (skipper->next_stretch < skipper->list->count) {
            const jfr_stretch *stretch = &skipper->list->items[skipper->next_stretch++];
            const uint8_t *from = left->chunk->data + stretch->from_bytes;
            if (from < part->next || selects_any(skipper->query, stretch))
                continue;
            part->stop = JFR_MIN(part->stop, from);
            left->next = left->chunk->data + stretch->to_bytes;
            break;
        }
        if (part->next < part->stop)
            return true;
    }
    return false;
}
