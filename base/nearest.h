/* Finds the candidate that a mistyped word is closest to. */
#ifndef JFRKIT_BASE_NEAREST_H
#define JFRKIT_BASE_NEAREST_H

#include "base/buffer.h"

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

/* The same for the best few. Set `word`, and leave the rest zero. */
typedef struct {
    const char *word;
    size_t count;
    const char *best[3];
    size_t distances[3];
} nearest_words;

/* A candidate that contains the word is close too. */
void nearest_words_consider(nearest_words *nearest, const char *candidate);

/* Appends "; did you mean A, B or C?". False if none is close. */
bool put_did_you_mean(jfr_buffer *out, const nearest_words *nearest);

#endif
