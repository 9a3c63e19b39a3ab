/* Reads recordings and text into one model. */
#ifndef JFRKIT_CONVERT_LOAD_H
#define JFRKIT_CONVERT_LOAD_H

#include "convert/conversion.h"

/* Fills loaded->model, which is new. JFR_INVALID if one of the inputs is the output. */
jfr_status load_inputs(const conversion *c, const char *output, loaded_profile *loaded,
                       jfr_error *err);

#endif
