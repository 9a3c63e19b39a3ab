#include "base/nearest.h"

#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

enum {
    LONGEST_WORD = 64
};

/* Edits from one word to the other, with a swap of neighbours as one, and case ignored. */
static size_t edit_distance(jfr_string a, jfr_string b)
{
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            bool differ = tolower((uint8_t)a.data[i - 1]) != tolower((uint8_t)b.data[j - 1]);
            int best = JFR_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = JFR_MIN(best, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                best = JFR_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.size][b.size];
}

void nearest_word_consider(nearest_word *nearest, const char *candidate)
{
    jfr_string word = nearest->word, other = jfr_string_of(candidate);
    if (word.size > LONGEST_WORD || other.size > LONGEST_WORD)
        return;
    size_t shorter = JFR_MIN(word.size, other.size), max_distance = (word.size + 1) / 3;
    bool is_prefix = shorter >= 3 && memcmp(word.data, candidate, shorter) == 0;
    if (!is_prefix && JFR_MAX(word.size, other.size) - shorter > max_distance)
        return;
    size_t distance = edit_distance(word, other);
    bool is_close = is_prefix || distance <= max_distance;
    if (is_close && (!nearest->best || distance < nearest->distance)) {
        nearest->best = candidate;
        nearest->distance = distance;
    }
}

void nearest_words_consider(nearest_words *nearest, const char *candidate)
{
    nearest_word one = nearest_to(jfr_string_of(nearest->word));
    nearest_word_consider(&one, candidate);
    /* People leave out an ending such as _ns, and mistype the rest. */
    char stem[LONGEST_WORD + 1];
    if (!one.best && strchr(candidate, '_') &&
        snprintf(stem, sizeof stem, "%.*s", (int)strcspn(candidate, "_"), candidate) > 0)
        nearest_word_consider(&one, stem);
    if (!one.best && (one.word.size < 3 || !strcasestr(candidate, nearest->word)))
        return;
    size_t distance = one.best ? one.distance : strlen(candidate) - one.word.size, at = 0;
    for (; at < nearest->count && nearest->distances[at] <= distance; at++) {
        if (strcmp(nearest->best[at], candidate) == 0)
            return;
    }
    if (at == JFR_COUNT_OF(nearest->best))
        return;
    nearest->count = JFR_MIN(nearest->count + 1, JFR_COUNT_OF(nearest->best));
    for (size_t later = nearest->count - 1; later > at; later--) {
        nearest->best[later] = nearest->best[later - 1];
        nearest->distances[later] = nearest->distances[later - 1];
    }
    nearest->best[at] = candidate;
    nearest->distances[at] = distance;
}

bool put_did_you_mean(jfr_buffer *out, const nearest_words *nearest)
{
    for (size_t at = 0; at < nearest->count; at++) {
        bool is_last = at + 1 == nearest->count;
        jfr_buffer_printf(out, "%s%s%s",
                          at == 0   ? "; did you mean "
                          : is_last ? " or "
                                    : ", ",
                          nearest->best[at], is_last ? "?" : "");
    }
    return nearest->count > 0;
}
