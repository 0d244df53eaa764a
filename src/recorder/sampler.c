#include "recorder/sampler.h"

#include "base/text.h"
#include "recorder/cgroup.h"
#include "recorder/gpu_reader.h"
#include "recorder/process_tree.h"
#include "recorder/summary.h"
#include "recorder/system.h"
#include "recorder/track.h"

#include <math.h>
#include <poll.h>
#include <pwd.h>
#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

/* The first samples come early, each twice as late as the last, so that short programs have some.
 */
#define FIRST_SAMPLE_S 0.1
#define GPU_WAIT_S 0.5

struct sampler {
    struct sampler_link *link;
    struct process_tree tree;
    const char *cgroup; /* the job's; NULL if it has none */
    bool reads_gpus;
    struct gpu_reader gpus;
    struct track track;
};

static struct sampler_link *witness;

static void note_signal(int number)
{
    witness->signalled_s[number] = system_elapsed_s();
}

/* Signals are for the program. The supervisor wants to know of them: see reached_group(). */
static void witness_signals(struct sampler_link *link)
{
    sigset_t none;

    witness = link;
    for (int number = 1; number < NSIG; number++) {
        bool is_crash = number == SIGSEGV || number == SIGBUS || number == SIGILL ||
                        number == SIGFPE || number == SIGABRT;

        if (!is_crash)
            sigaction(number,
                      &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
    }
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static const struct node_scheduler *identify(struct arena *arena,
                                             const struct recorder_options *options,
                                             pid_t supervisor, struct node_job *job)
{
    const struct node_scheduler *const *each = node_schedulers;
    const struct passwd *account = getpwuid(geteuid());
    const char *user = account ? arena_strdup(arena, account->pw_name) : NULL;
    cpu_set_t cores;

    *job = NODE_JOB_NONE;
    while (*each && !((*each)->read_own_job && (*each)->read_own_job(arena, job)))
        each++;
    if (!*each)
        job->id = arena_printf(arena, RECORDED_PROGRAM_ID "%d", supervisor);
    if (!*each && sched_getaffinity(0, sizeof(cores), &cores) == 0)
        job->cpus = CPU_COUNT(&cores);
    job->user = user;
    job->name = job->name ? job->name : basename(options->program[0]);
    job->node = options->node_name ? options->node_name
                : job->node        ? job->node
                                   : system_host(arena);
    return *each;
}

static bool is_under_recorder(pid_t pid)
{
    char name[32];

    while ((pid = process_parent(pid)) > 0) {
        if (system_read(name, sizeof(name), "/proc/%d/comm", pid) &&
            text_equal(name, RECORDER_PROGRAM "\n"))
            return true;
    }
    return false;
}

static void begin(struct sampler *sampler, struct arena *arena,
                  const struct recorder_options *options)
{
    const struct sampler_link *link = sampler->link;
    struct track_start start = {options->folder, options->interval_s, SCOPE_PROGRAM,
                                link->started_s, link->reaped_before};
    struct node_job job;
    const struct node_scheduler *scheduler = identify(arena, options, link->supervisor, &job);

    sampler->cgroup = scheduler ? cgroup_of_own_job(arena) : NULL;
    if (sampler->cgroup) {
        start.scope = SCOPE_JOB;
        start.counters.cpu_time_s = cgroup_read(sampler->cgroup).cpu_time_s;
    } else if (is_under_recorder(link->supervisor)) {
        start.scope = SCOPE_INNER;
    }
    sampler->tree = (struct process_tree){.root = link->supervisor,
                                          .left_out = getpid(),
                                          .launcher = scheduler ? scheduler->launcher : NULL,
                                          .skips_shared_memory = sampler->cgroup};
    sampler->reads_gpus = gpu_choice_is_possible(&job);
    sampler->gpus.ancestor = job.scheduler ? 0 : link->supervisor;
    sampler->track = track_begin(arena, &job, &start);
}

static void take_sample(struct sampler *sampler)
{
    double at_s = system_elapsed_s();
    struct counters now = process_tree_read(&sampler->tree);
    double peak_bytes = process_tree_single_peak_bytes(&sampler->tree);

    /* The cgroup also holds what the scheduler starts for the job, such as its steps. */
    if (sampler->cgroup) {
        struct counters whole = cgroup_read(sampler->cgroup);

        now.cpu_time_s = whole.cpu_time_s;
        now.mem_bytes = whole.mem_bytes;
    } else if (sampler->tree.has_had_launcher) {
        now = (struct counters){NAN, NAN, NAN, NAN};
        peak_bytes = NAN;
    }
    if (peak_bytes > (double)sampler->track.recording.series.totals.mem_used_bytes)
        now.mem_bytes = fmax(now.mem_bytes, peak_bytes);
    track_sample(&sampler->track, at_s, now,
                 sampler->reads_gpus ? gpu_reader_read(&sampler->gpus, GPU_WAIT_S)
                                     : &sampler->gpus.readings);
}

/* False once the supervisor is done. */
static bool wait_for_next(const struct track *track, int socket)
{
    double age_s = track->sampled_s - track->started_s;
    double due_s = track->sampled_s + fmin(fmax(age_s, FIRST_SAMPLE_S), track->interval_s);
    int ready;

    do {
        ready = poll(&(struct pollfd){socket, POLLIN}, 1,
                     (int)ceil(1000 * fmax(due_s - system_elapsed_s(), 0)));
    } while (ready < 0);
    return !ready;
}

void sampler_run(const struct recorder_options *options, struct sampler_link *link, int socket)
{
    static struct sampler sampler;
    struct arena *arena = arena_create();

    prctl(PR_SET_NAME, "muster-sampler");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    system_close_all_but(socket, -1);
    witness_signals(link);
    sampler.link = link;
    begin(&sampler, arena, options);
    while (wait_for_next(&sampler.track, socket))
        take_sample(&sampler);
    if (link->has_ended && !link->never_started) {
        sampler.tree.single_peak_bytes =
            fmax(sampler.tree.single_peak_bytes, link->single_peak_bytes);
        take_sample(&sampler);
        track_end(&sampler.track, link->exit_code);
        snprintf(link->summary, sizeof(link->summary), "%s", summary_of(arena, &sampler.track));
    }
    gpu_reader_stop(&sampler.gpus);
    _exit(0);
}
