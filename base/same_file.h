/* Whether two names or descriptors lead to one file. */
#ifndef JFRKIT_BASE_SAME_FILE_H
#define JFRKIT_BASE_SAME_FILE_H

#include <stdbool.h>
#include <sys/stat.h>

static inline bool jfr_is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
