#include "commands/job/job_name.h"

#include "base/text.h"
#include "model/job.h"

#include <ctype.h>
#include <string.h>

/* What Slurm puts for %a in the log file's name of a job that is no array. */
#define NO_TASK "_4294967294"

static const char *digits_start(const char *text, const char *end)
{
    while (end > text && isdigit((unsigned char)end[-1]))
        end--;
    return end;
}

static bool is_file_name(const char *typed)
{
    const char *dot = strrchr(typed, '.');
    int64_t number;

    return strchr(typed, '/') ||
           (dot && (text_in_list("out,err,log,txt,stdout,stderr,batch,extern", dot + 1) ||
                    ((dot[1] == 'o' || dot[1] == 'e') && integer_parse(dot + 2, &number) == 0)));
}

/* The last number of the name, or the last two if "_" joins them. */
static const char *id_in_file_name(struct arena *arena, const char *path)
{
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *end = name + strlen(name), *start, *array;
    char *id;

    while (end > name && !isdigit((unsigned char)end[-1]))
        end--;
    start = digits_start(name, end);
    if (start == end)
        return path;
    array = start > name && start[-1] == '_' ? digits_start(name, start - 1) : start;
    /* In resnet50_123.out, the 50 is part of a word. */
    if (array < start - 1 && (array == name || !isalpha((unsigned char)array[-1])))
        start = array;
    id = arena_strndup(arena, start, (size_t)(end - start));
    if (text_ends(id, NO_TASK))
        id[strlen(id) - strlen(NO_TASK)] = '\0';
    return id;
}

struct job_name job_name_read(struct arena *arena, const char *typed)
{
    struct job_name name = {typed, is_file_name(typed) ? id_in_file_name(arena, typed) : typed,
                            UNKNOWN, UNKNOWN};
    const char *at = name.id;
    int64_t number, component;

    if (digits_scan(&at, &number) == 0 &&
        (!*at || text_starts(at, "_[") || (*at == '_' && integer_parse(at + 1, &name.task) == 0) ||
         ((*at == '+' || *at == '.') && integer_parse(at + 1, &component) == 0)))
        name.number = number;
    return name;
}

/* The processes 40.0 and 40.1 of an HTCondor submission are as good as an array. */
bool job_name_is_array_of(const struct job_name *name, const struct run *run)
{
    const char *rest = run->id ? text_after(run->id, name->id) : NULL;

    return known(name->number) && !strpbrk(name->id, "_+.") &&
           (run->array_id == name->number || (rest && *rest == '.'));
}

bool job_name_matches(const struct job_name *name, const struct run *run)
{
    const char *rest = run->id ? text_after(run->id, name->id) : NULL;

    if (known(name->task) && run->array_id == name->number)
        return run->array_task == name->task || job_id_has_task(run->id, name->task);
    return (rest && (!*rest || *rest == '+')) || text_equal(run->source_id, name->id) ||
           job_name_is_array_of(name, run);
}
