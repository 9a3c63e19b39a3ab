/* Preloaded. Truncates the file $TRUNCATED just after a mapping of its size is made. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
    void *mapped = (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
    const char *path = getenv("TRUNCATED");
    struct stat status;
    if (path && stat(path, &status) == 0 && (size_t)status.st_size == size &&
        truncate(path, 0) != 0)
        abort();
    return mapped;
}
