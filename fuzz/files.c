#include "fuzz/files.h"

#include "base/output.h"
#include "fuzz/target.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static blob blob_of_size(size_t size)
{
    blob made = {malloc(size ? size : 1), size};
    REQUIRE(made.data);
    return made;
}

blob blob_copy(const void *data, size_t size)
{
    blob copy = blob_of_size(size);
    if (size)
        memcpy(copy.data, data, size);
    return copy;
}

blob blob_of_file(const char *path)
{
    struct stat about;
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fstat(fileno(file), &about) == 0);
    blob content = blob_of_size((size_t)about.st_size);
    REQUIRE(fread(content.data, 1, content.size, file) == content.size);
    fclose(file);
    return content;
}

int memory_file(const void *data, size_t size)
{
    int fd = memfd_create("input", MFD_CLOEXEC);
    REQUIRE(fd >= 0 && jfr_write_fully(fd, data, size) == 0 && lseek(fd, 0, SEEK_SET) == 0);
    return fd;
}
