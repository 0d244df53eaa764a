#include "recorder/system.h"

#include "base/buffer.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ASK_TIMEOUT_MS = 5000, READ_BYTES = 4096 };

static double seconds_on(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double system_elapsed_s(void)
{
    return seconds_on(CLOCK_BOOTTIME);
}

double system_time(void)
{
    return seconds_on(CLOCK_REALTIME);
}

const char *system_sysfs(void)
{
    const char *other = getenv("MUSTER_SYSFS");

    return other ? other : "/sys";
}

const char *system_host(struct arena *arena)
{
    char name[HOST_NAME_MAX + 1] = "";

    gethostname(name, sizeof(name) - 1);
    return arena_strndup(arena, name, strcspn(name, "."));
}

bool system_read(char *text, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    ssize_t length = -1;
    va_list args;
    int fd;

    va_start(args, path_format);
    vsnprintf(path, sizeof(path), path_format, args);
    va_end(args);
    if ((fd = open(path, O_RDONLY | O_CLOEXEC)) >= 0) {
        length = read(fd, text, size - 1);
        close(fd);
    }
    text[length < 0 ? 0 : length] = '\0';
    return length >= 0;
}

double system_field(const char *text, const char *key)
{
    size_t length = strlen(key);

    for (const char *line = text; line; line = strchr(line, '\n'), line += line != NULL) {
        if (strncmp(line, key, length) == 0) {
            char *end;
            double value = strtod(line + length, &end);

            return end > line + length ? value : NAN;
        }
    }
    return NAN;
}

char *system_ask(struct arena *arena, const char *const *argv)
{
    struct buffer out = {0};
    int ends[2], status = -1;
    ssize_t got = -1;
    char *text;
    pid_t pid;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return NULL;
    if ((pid = fork()) == 0) {
        dup2(ends[1], STDOUT_FILENO);
        system_close_all_but(STDOUT_FILENO, -1);
        execvp(argv[0], (char *const *)argv);
        _exit(127);
    }
    close(ends[1]);
    while (poll(&(struct pollfd){ends[0], POLLIN}, 1, ASK_TIMEOUT_MS) > 0 &&
           (got = read(ends[0], buffer_reserve(&out, READ_BYTES), READ_BYTES)) > 0)
        buffer_advance(&out, (size_t)got);
    close(ends[0]);
    if (pid > 0 && got != 0)
        kill(pid, SIGKILL);
    if (pid > 0)
        waitpid(pid, &status, 0);
    text = buffer_finish(&out, arena);
    return status == 0 ? text : NULL;
}

void system_close_all_but(int keep, int keep_too)
{
    DIR *open_now = opendir("/proc/self/fd");
    int null;

    for (const struct dirent *entry; open_now && (entry = readdir(open_now));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);

        if (fd > STDERR_FILENO && fd != keep && fd != keep_too && fd != dirfd(open_now))
            close(fd);
    }
    if (open_now)
        closedir(open_now);
    null = open("/dev/null", O_RDWR);
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (fd != keep && fd != keep_too)
            dup2(null, fd);
    }
    if (null > STDERR_FILENO)
        close(null);
}
