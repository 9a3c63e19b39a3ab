/* How a recording gets to the file that the user named: the agent writes it there if it can, and
 * otherwise into the private folder, from where it is copied or converted. */
#ifndef JFRKIT_CLI_RECORD_DELIVERY_H
#define JFRKIT_CLI_RECORD_DELIVERY_H

#include "base/buffer.h"
#include "cli/record/remote.h"
#include "cli/record/settings.h"

typedef struct {
    const record_settings *settings;
    const char *staged_name; /* NULL if the agent writes the file itself. */
    int staged;              /* Open once it has been collected, or -1. */
} delivery;

/* Appends file= for a path that the JVM is to write itself. */
jfr_status put_file_option(jfr_buffer *command, const char *path, jfr_error *err);

/* Appends file=, having made sure that the path can be written. `source` names the recording if it
 * is there already, and is otherwise "". */
jfr_status delivery_plan(delivery *d, const remote *agent, const record_settings *s,
                         const char *source, jfr_buffer *command, jfr_error *err);

/* As soon as the agent has made the file: open, it outlasts the JVM's container. */
jfr_status delivery_collect(delivery *d, const remote *agent, jfr_error *err);

/* After a failure the recording stays in the folder, and the message says where. */
jfr_status delivery_finish(delivery *d, remote *agent, jfr_error *err);

#endif
