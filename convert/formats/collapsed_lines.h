/* The distinct lines of collapsed output, in the order of their bytes. */
#ifndef JFRKIT_CONVERT_COLLAPSED_LINES_H
#define JFRKIT_CONVERT_COLLAPSED_LINES_H

#include "convert/formats/format.h"
#include "profile/path_order.h"

typedef struct {
    int64_t base; /* Only in a diff. */
    int64_t value;
} line_values;

typedef struct {
    jfr_interner texts;
    /* A frame's text with the ';' or ' ' after it, in the order of their bytes. A path's steps are
     * indexes of these. */
    JFR_VEC(jfr_string) words;
    JFR_VEC(sorted_path) paths; /* A path's owner is its index in values. */
    line_values *values;
    uint32_t *steps;
} collapsed_lines;

/* False when memory runs out. Free the lines either way. */
bool collapsed_lines_build(collapsed_lines *lines, const profile *model, profile_kind kind,
                           const format_options *options);
void collapsed_lines_free(collapsed_lines *lines);

#endif
