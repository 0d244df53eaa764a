#include "recorder/gpu_reader.h"

#include "recorder/system.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RESTART_AFTER_S = 60 };

static _Noreturn void serve(int socket, pid_t ancestor)
{
    static struct gpu_readings readings;
    sigset_t all;
    char request;

    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "muster-gpus");
    system_close_all_but(socket, -1);
    while (recv(socket, &request, 1, 0) == 1) {
        readings.count = 0;
        nvidia_read(&readings, ancestor);
        /* Beside NVIDIA's, one of AMD's is the display's. */
        if (!readings.count)
            amd_read(&readings);
        send(socket, &readings,
             offsetof(struct gpu_readings, gpus) + readings.count * sizeof(*readings.gpus), 0);
    }
    _exit(0);
}

static void start(struct gpu_reader *reader)
{
    int ends[2];

    reader->restart_at_s = system_elapsed_s() + RESTART_AFTER_S;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return;
    if ((reader->pid = fork()) == 0)
        serve(ends[1], reader->ancestor);
    close(ends[1]);
    reader->socket = ends[0];
    if (reader->pid < 0) {
        close(ends[0]);
        reader->pid = 0;
    }
}

void gpu_reader_stop(struct gpu_reader *reader)
{
    if (!reader->pid)
        return;
    kill(reader->pid, SIGKILL);
    close(reader->socket);
    /* One that is stuck in the driver cannot be waited for. */
    for (int tries = 0; tries < 50 && waitpid(reader->pid, NULL, WNOHANG) == 0; tries++)
        usleep(200);
    reader->pid = 0;
    reader->is_asked = false;
}

static bool receive(struct gpu_reader *reader, double wait_s)
{
    double until_s = system_elapsed_s() + wait_s;
    struct pollfd answer = {reader->socket, POLLIN};

    while (poll(&answer, 1, (int)(1000 * fmax(until_s - system_elapsed_s(), 0))) < 0)
        continue;
    if (!answer.revents)
        return false;
    reader->is_asked = false;
    if (recv(reader->socket, &reader->readings, sizeof(reader->readings), 0) > 0)
        return true;
    gpu_reader_stop(reader);
    return false;
}

const struct gpu_readings *gpu_reader_read(struct gpu_reader *reader, double wait_s)
{
    /* A late answer is of an unknown time. Until it comes, nobody waits for another. */
    if (reader->is_asked)
        receive(reader, 0);
    if (!reader->pid && system_elapsed_s() >= reader->restart_at_s)
        start(reader);
    if (reader->pid && !reader->is_asked) {
        reader->is_asked = true;
        send(reader->socket, "?", 1, MSG_NOSIGNAL);
        if (receive(reader, wait_s))
            return &reader->readings;
    }
    for (size_t i = 0; i < reader->readings.count; i++)
        reader->readings.gpus[i].sample = gpu_sample_at(NAN, 0);
    return &reader->readings;
}
