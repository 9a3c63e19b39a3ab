/* HotSpot's attach protocol, as far as loading an agent. */
#ifndef JFRKIT_CLI_RECORD_ATTACH_H
#define JFRKIT_CLI_RECORD_ATTACH_H

#include "base/buffer.h"
#include "cli/record/target.h"

/* Has the JVM load the library and give it the options. JFR_OK only says that the JVM was asked:
 * `answer` gets what it said, which differs between releases and is fit only for a message. */
jfr_status attach_load(const target *jvm, const char *library, const char *options,
                       jfr_buffer *answer, jfr_error *err);

#endif
