/* Collects recordings, with the analysis of live objects on the same scan where it is shown. */
#ifndef JFRKIT_CLI_LOAD_RECORDINGS_H
#define JFRKIT_CLI_LOAD_RECORDINGS_H

#include "cli/jfr2flame/settings.h"

jfr_status load_recordings(profile *model, const scan_options *walk, collect_options collect,
                           const settings *s, jfr_error *err);

#endif
