#include "measure/ear/timeline.h"

#include <math.h>

enum { STRETCHES = 600 };
/* Below this, a moment is not a date: old releases count from the step's start. */
static const double EARLIEST_DATE_S = 1e8;

/* One node's samples of one metric. */
struct track {
    const struct profile_set *set;
    const struct profile_node *node;
    size_t metric, count;
    double origin_s; /* NAN to go by the samples' numbers */
};

static double track_at(const struct track *track, size_t index)
{
    if (isnan(track->origin_s))
        return (double)index + 1;
    return record_at(track->set, track->node, RECORD_SAMPLE, index)->seconds - track->origin_s;
}

static double track_value(const struct track *track, size_t index)
{
    return record_at(track->set, track->node, RECORD_SAMPLE, index)->values[track->metric];
}

bool timeline_has_clock(const struct profile *profile)
{
    VECTOR_EACH (node, profile->nodes) {
        size_t count = record_count(profile->set, *node, RECORD_SAMPLE);

        for (size_t i = 0; i < count; i++) {
            if (isnan(record_at(profile->set, *node, RECORD_SAMPLE, i)->seconds))
                return false;
        }
    }
    return true;
}

static double origin_of(const struct profile *profile)
{
    double first_s = NAN;

    VECTOR_EACH (node, profile->nodes) {
        if (record_count(profile->set, *node, RECORD_SAMPLE))
            first_s = fmin(first_s, record_at(profile->set, *node, RECORD_SAMPLE, 0)->seconds);
    }
    return first_s > EARLIEST_DATE_S ? first_s : 0;
}

static timeline extremes_of(const struct track *track)
{
    size_t stride = track->count <= (size_t)2 * STRETCHES ? 1 : track->count / STRETCHES + 1;
    timeline points = {0};

    for (size_t first = 0; first < track->count; first += stride) {
        size_t lowest = first, highest = first, end = first;

        for (; end < first + stride && end < track->count; end++) {
            double value = track_value(track, end);

            if (value < track_value(track, lowest) || isnan(track_value(track, lowest)))
                lowest = end;
            if (value > track_value(track, highest) || isnan(track_value(track, highest)))
                highest = end;
        }
        for (size_t i = first; i < end; i++) {
            if (i == lowest || i == highest || i == 0 || i + 1 == track->count)
                *VECTOR_PUSH(track->set->arena, points) =
                    (struct timeline_point){track_at(track, i), track_value(track, i), NAN, NAN};
        }
    }
    return points;
}

/* Moments, evenly spaced, at which the nodes are compared. */
struct grid {
    double first, step;
    size_t count;
    struct timeline_point *points; /* `value` sums the nodes' means... */
    double *nodes;                 /* ...of which there are this many */
};

static size_t grid_index(const struct grid *grid, double at)
{
    return (size_t)fmin(round((at - grid->first) / grid->step), (double)grid->count - 1);
}

/* Nodes do not sample in step. A sample speaks for the time since the one before it, so that each
 * node counts once at every moment of its life. */
static void add_track(struct grid *grid, const struct track *track)
{
    size_t unfilled = grid_index(grid, track_at(track, 0));

    for (size_t i = 0; i < track->count;) {
        size_t index = grid_index(grid, track_at(track, i));
        double sum = 0, count = 0, low = NAN, high = NAN;

        for (; i < track->count && grid_index(grid, track_at(track, i)) == index; i++) {
            double value = track_value(track, i);

            sum += isnan(value) ? 0 : value;
            count += !isnan(value);
            low = fmin(low, value);
            high = fmax(high, value);
        }
        for (; count > 0 && unfilled <= index; unfilled++) {
            struct timeline_point *point = &grid->points[unfilled];

            *point = (struct timeline_point){point->at, point->value + sum / count,
                                             fmin(point->low, low), fmax(point->high, high)};
            grid->nodes[unfilled]++;
        }
        unfilled = index + 1;
    }
}

static timeline mean_of(struct arena *arena, const struct track *tracks, size_t count)
{
    double first = INFINITY, last = -INFINITY, samples = 0;
    struct grid grid;

    for (const struct track *track = tracks; track < tracks + count; track++) {
        first = fmin(first, track_at(track, 0));
        last = fmax(last, track_at(track, track->count - 1));
        samples = fmax(samples, (double)track->count);
    }
    grid = (struct grid){first, 1, last > first ? (size_t)fmin(fmax(samples, 2), STRETCHES) : 1};
    if (grid.count > 1)
        grid.step = (last - first) / (double)(grid.count - 1);
    grid.points = ARENA_ARRAY(arena, struct timeline_point, grid.count);
    grid.nodes = ARENA_ARRAY(arena, double, grid.count);
    for (size_t i = 0; i < grid.count; i++)
        grid.points[i] = (struct timeline_point){first + (double)i * grid.step, 0, NAN, NAN};
    for (size_t i = 0; i < count; i++)
        add_track(&grid, &tracks[i]);
    for (size_t i = 0; i < grid.count; i++)
        grid.points[i].value = grid.nodes[i] > 0 ? grid.points[i].value / grid.nodes[i] : NAN;
    return (timeline){grid.points, grid.count, grid.count};
}

timeline timeline_of(const struct subject *subject, size_t metric, bool by_clock)
{
    const struct profile_set *set = subject->profile->set;
    double origin_s = by_clock ? origin_of(subject->profile) : NAN;
    VECTOR(struct track) tracks = {0};

    for (size_t i = 0; i < subject->node_count; i++) {
        size_t count = record_count(set, subject->nodes[i], RECORD_SAMPLE);

        if (count)
            *VECTOR_PUSH(set->arena, tracks) =
                (struct track){set, subject->nodes[i], metric, count, origin_s};
    }
    if (!tracks.count)
        return (timeline){0};
    return tracks.count == 1 ? extremes_of(tracks.items)
                             : mean_of(set->arena, tracks.items, tracks.count);
}
