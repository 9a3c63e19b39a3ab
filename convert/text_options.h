/* What the options mean for collapsed text and pages, which hold sums and no events. */
#ifndef JFRKIT_CONVERT_TEXT_OPTIONS_H
#define JFRKIT_CONVERT_TEXT_OPTIONS_H

#include "convert/conversion.h"

/* Before reading: says which options cannot apply. */
jfr_status check_options_fit_text(const conversion *c, jfr_error *err);

/* After reading: chooses the kinds and names the classes, as the collector does for recordings. */
void apply_options_to_text(const conversion *c, loaded_profile *loaded);

#endif
