/* Debian's libarchive calls this function of glibc 2.36, so make-tarball links it in. */
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

void arc4random_buf(void *buffer, size_t size)
{
    for (char *at = buffer, *end = at + size; at < end;) {
        ssize_t count = getrandom(at, (size_t)(end - at), 0);
        if (count < 0 && errno != EINTR)
            abort();
        at += count > 0 ? count : 0;
    }
}
