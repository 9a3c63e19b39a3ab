/* Java's regular expressions, matched against whole names, through PCRE2. */
#ifndef JFRKIT_PROFILE_TRANSFORM_PATTERN_H
#define JFRKIT_PROFILE_TRANSFORM_PATTERN_H

#include "base/text.h"

typedef struct pattern pattern;

/* JFR_INVALID says what is wrong with it. */
jfr_status pattern_compile(pattern **out, const char *java_pattern, jfr_error *err);
void pattern_free(pattern *compiled);

/* Use a pattern from one thread at a time. Fails if the match takes too long. */
jfr_status pattern_match(pattern *compiled, jfr_string name, bool *matches, jfr_error *err);

#endif
