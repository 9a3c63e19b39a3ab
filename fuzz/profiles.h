/* What jfr2flame does with a filled model, in a handful of ways that cover all its formats. */
#ifndef JFRKIT_FUZZ_PROFILES_H
#define JFRKIT_FUZZ_PROFILES_H

#include "convert/formats/format.h"

typedef enum {
    AS_PAGE,
    AS_HEATMAP,
    AS_COLLAPSED,
    AS_TRANSFORMED, /* Collapsed, after every filter. */
    AS_PPROF,
    AS_OTLP,
    AS_OTLP_JSON,
    WAY_COUNT,
} profile_way;

jfr_status write_profile(profile *model, profile_way way, jfr_output *output, jfr_error *err);

/* Writes the model to nowhere, in the way that the number picks, and frees it. A model whose
 * reading failed is only freed. */
void use_up_profile(profile *model, jfr_status read_status, size_t number);

#endif
