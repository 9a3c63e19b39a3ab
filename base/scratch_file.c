#include "base/scratch_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

jfr_status jfr_scratch_file(int *fd, jfr_error *err)
{
    const char *folder = getenv("TMPDIR");
    if (!folder || !*folder)
        folder = "/tmp";
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/jfrkit-XXXXXX", folder);
    *fd = mkostemp(name, O_CLOEXEC);
    if (*fd < 0)
        return jfr_fail_os(err, errno, "cannot make a temporary file in %s (set TMPDIR)", folder);
    unlink(name);
    return JFR_OK;
}
