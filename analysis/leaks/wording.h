/* What the text and the JSON say alike. */
#ifndef JFRKIT_ANALYSIS_LEAKS_WORDING_H
#define JFRKIT_ANALYSIS_LEAKS_WORDING_H

#include "analysis/leaks/analysis.h"

const char *trend_name(trend_kind trend);

/* These three give NULL if there is nothing to say. */
const char *holder_kind_name(holder_kind kind);
const char *advice_for(const leak_group *group);
const char *missing_holder_text(const leak_group *group);

/* "byte[] from Class.method:line", or the class alone. */
void put_content(jfr_buffer *out, const leak_analysis *analysis, uint32_t class_name,
                 uint32_t stack);
/* Its holder, or else as above. */
void put_group_name(jfr_buffer *out, const leak_analysis *analysis, const leak_group *group);

/* Class.method:line */
void put_leak_frame(jfr_buffer *out, const leak_analysis *analysis, leak_frame frame);

/* The frame that names a site: the first that is not the core's, or else the top one. */
leak_frame site_frame(leak_stack stack);

/* At least `wanted`, and enough to reach the first application frame. */
size_t frames_to_show(leak_stack stack, size_t wanted);

void put_step(jfr_buffer *out, const leak_analysis *analysis, const path_step *step);

/* Steps from..to of a path with arrows between them; the middle of a long one is left out. */
void put_steps(jfr_buffer *out, const leak_analysis *analysis, leak_path path, size_t from,
               size_t to);

#endif
