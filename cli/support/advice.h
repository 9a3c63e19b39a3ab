/* The options that help with each diagnostic. The libraries know no option's name. */
#ifndef JFRKIT_CLI_SUPPORT_ADVICE_H
#define JFRKIT_CLI_SUPPORT_ADVICE_H

#include <jfrkit/common.h>

/* As jfr_listener.advise. */
void advise_options(void *context, const jfr_diagnostic *diagnostic, char *advice, size_t size);

bool advice_replaces_text(const jfr_diagnostic *diagnostic);

#endif
