/* The one scan of a conversion: the samples, and whatever else its format shows. */
#ifndef JFRKIT_CONVERT_REPORTS_H
#define JFRKIT_CONVERT_REPORTS_H

#include "convert/conversion.h"

/* Adds to the model, and fills the reports that the format has room for. Where those still need the
 * dataset, they take it over. */
jfr_status collect_with_reports(const conversion *c, jfr_dataset *dataset, collect_options collect,
                                loaded_profile *loaded, jfr_error *err);

#endif
