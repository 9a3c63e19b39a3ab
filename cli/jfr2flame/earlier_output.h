/* Keeps jfr2flame from replacing a file that the user may not have meant as its output. */
#ifndef JFRKIT_CLI_EARLIER_OUTPUT_H
#define JFRKIT_CLI_EARLIER_OUTPUT_H

#include "base/error.h"

/* For an output that --out does not name. Wrong usage if it is a file that is neither empty nor, by
 * its content, in a format that jfr2flame writes. `advice` ends the message. */
jfr_status check_replaceable(const char *path, const char *advice, jfr_error *err);

#endif
