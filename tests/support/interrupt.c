/* Preloaded, it makes the Nth call that changes the disk go wrong. INTERRUPT_AT is N; with
 * INTERRUPT_BY=kill the process dies there, and with "full" all later writes find the disk full. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/types.h>

static bool fails(void)
{
    static atomic_long calls;
    const char *at = getenv("INTERRUPT_AT"), *by = getenv("INTERRUPT_BY");

    if (!at || !by || ++calls < strtol(at, NULL, 10))
        return false;
    if (*by == 'k')
        raise(SIGKILL);
    errno = ENOSPC;
    return true;
}

#define INTERRUPTED(type, name, parameters, arguments, counts) \
    type name parameters;                                      \
    type name parameters                                       \
    {                                                          \
        __typeof__(name) *real;                                \
                                                               \
        *(void **)&real = dlsym(RTLD_NEXT, #name);             \
        return (counts) && fails() ? -1 : real arguments;      \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
INTERRUPTED(ssize_t, write, (int fd, const void *bytes, size_t length), (fd, bytes, length), fd > 2)
INTERRUPTED(int, fsync, (int fd), (fd), true)
INTERRUPTED(int, rename, (const char *from, const char *to), (from, to), true)
INTERRUPTED(int, symlink, (const char *target, const char *path), (target, path), true)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
