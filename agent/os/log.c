#include "agent/os/log.h"

#include "agent/os/write_signals.h"
#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool agent_write_text(int fd, const jfr_buffer *line)
{
    agent_write_signals signals = agent_write_signals_block();
    bool written = !line->failed && jfr_write_fully(fd, line->data, line->size) == 0;
    agent_write_signals_restore(&signals);
    return written;
}

/* One write, and not through the program's stdio. */
void agent_log(const char *format, ...)
{
    int saved = errno;
    jfr_buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    jfr_buffer_put_text(&line, "jfrkit: ");
    jfr_buffer_vprintf(&line, format, arguments);
    jfr_buffer_put_u8(&line, '\n');
    va_end(arguments);
    /* With FD_CLOEXEC, it is a file that got the number after standard error was closed. */
    if (fcntl(STDERR_FILENO, F_GETFD) == 0)
        agent_write_text(STDERR_FILENO, &line);
    jfr_buffer_free(&line);
    errno = saved;
}
