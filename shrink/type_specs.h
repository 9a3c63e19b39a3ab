/* Declares a schema's types to a writer, less what nothing needs. */
#ifndef JFRKIT_SHRINK_TYPE_SPECS_H
#define JFRKIT_SHRINK_TYPE_SPECS_H

#include "shrink/prescan.h"

#include <jfrkit/writer.h>

/* ids has the output's id for each of the schema's types. */
jfr_status declare_schema(jfr_writer *writer, const jfr_schema *schema, const jfr_writer_type *ids,
                          const prescan_result *prescan, jfr_error *err);

#endif
