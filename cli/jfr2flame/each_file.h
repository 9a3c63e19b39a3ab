/* Converts each input alone into a directory, as many at a time as there are workers. */
#ifndef JFRKIT_CLI_EACH_FILE_H
#define JFRKIT_CLI_EACH_FILE_H

#include "cli/jfr2flame/arguments.h"
#include "convert/conversion.h"

/* A file that cannot be converted is damage. It fails if none can, or an output does. */
jfr_status convert_each_file(const conversion *options, const destination *to, jfr_error *err);

#endif
