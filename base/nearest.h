/* Finds the candidate that a mistyped word is closest to. */
#ifndef JFRKIT_BASE_NEAREST_H
#define JFRKIT_BASE_NEAREST_H

#include <jfrkit/common.h>

typedef struct {
    jfr_string word;
    const char *best; /* NULL while none is close. */
    size_t distance;
} nearest_word;

static inline nearest_word nearest_to(jfr_string word)
{
    return (nearest_word){.word = word};
}

/* Borrows the candidate if it is the best so far. */
void nearest_word_consider(nearest_word *nearest, const char *candidate);

#endif
