/* What flat and traces share: rows that add up samples, ranked, and written for a terminal. */
#ifndef JFRKIT_CONVERT_FORMATS_RANKING_H
#define JFRKIT_CONVERT_FORMATS_RANKING_H

#include "convert/formats/format.h"

/* How the two texts begin. */
#define FLAT_HEADING "Flat profile: "
#define TRACES_HEADING "Heaviest stacks: "

/* Without a diff there is only `value`. */
typedef struct {
    int64_t base, value;
} amount;

typedef struct {
    const profile *model;
    const format_options *options;
    profile_kind kind;
    const profile_series *series;
    profile_unit unit;
    amount sum;
    double base_scale; /* Other than 1 where a diff compares shares. */
    size_t limit;

    jfr_interner names;     /* As they are shown. Frames of one name are one row. */
    uint32_t *name_numbers; /* By location, and then by thread: one more than the name's, or 0. */
    jfr_buffer scratch, frames;

    jfr_buffer out;
    bool failed;
} ranking;

/* Begins the text with the heading, and what the values add up to. */
void ranking_begin(ranking *r, const profile *model, const format_options *options,
                   const char *heading, size_t default_limit);

/* Writes the text, and frees the ranking. */
jfr_status ranking_finish(ranking *r, jfr_output *output, jfr_error *err);

/* Numbers in r->names. */
uint32_t ranking_frame_name(ranking *r, profile_frame frame);
uint32_t ranking_thread_name(ranking *r, uint32_t thread);

void ranking_add(const ranking *r, amount *to, const profile_sample *sample);

/* What rows are ranked by: the value, or in a diff the size of the change. */
double ranking_weight(const ranking *r, amount of);

/* Whether it is as wide as was asked for, on either side. */
bool ranking_is_wide(const ranking *r, amount of);

/* Columns: a value and its share; or in a diff both sides, the change, and its share of the base.
 */
void ranking_put_headings(ranking *r, const char *name);
void ranking_put_amount(ranking *r, amount of);

void ranking_put_name(ranking *r, uint32_t name);

/* Says how many rows are not shown, if any. */
void ranking_put_rest(ranking *r, size_t count);

#endif
