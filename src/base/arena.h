/* Memory for things that die together, and arrays that grow in it. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

struct arena;

struct arena *arena_create(void);
/* One that is destroyed with OWNER, and not otherwise. */
struct arena *arena_create_within(struct arena *owner);
/* Runs the deferred functions, last first, and frees everything. Accepts NULL. */
void arena_destroy(struct arena *arena);
/* Like destroying and creating it anew, but keeps a block: cheap enough for once a record. */
void arena_reset(struct arena *arena);
/* Ties a foreign resource to the arena's life. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);

/* Frees TEXT, which came from malloc or GLib, with the arena. Returns it. */
char *arena_adopt(struct arena *arena, char *text);

/* Zeroed. No allocation fails: running out of memory ends the program. */
void *arena_alloc(struct arena *arena, size_t bytes);
/* Not zeroed. */
void *arena_take(struct arena *arena, size_t bytes);
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* NULL gives NULL. */
char *arena_strdup(struct arena *arena, const char *text);
char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(struct arena *arena, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* realloc that cannot fail. */
void *memory_resize(void *memory, size_t bytes);

/* An array that grows in an arena; all zeros is an empty one. Growing moves the items. */
#define VECTOR(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Adds a zeroed item and gives its address. */
#define VECTOR_PUSH(arena, vector)                                                              \
    ((vector).items = vector_reserve(arena, (vector).items, (vector).count, &(vector).capacity, \
                                     sizeof(*(vector).items)),                                  \
     &(vector).items[(vector).count++])

/* Declares ITEM as a pointer to each item in turn. */
#define VECTOR_EACH(item, vector)                            \
    for (__typeof__(&*(vector).items) item = (vector).items; \
         (item) && (item) < (vector).items + (vector).count; (item)++)

#define VECTOR_SORT(vector, compare) \
    vector_sort((vector).items, (vector).count, sizeof(*(vector).items), compare)

typedef VECTOR(const char *) text_list;

void *vector_reserve(struct arena *arena, void *items, size_t count, size_t *capacity,
                     size_t item_bytes);
void vector_sort(void *items, size_t count, size_t item_bytes,
                 int (*compare)(const void *, const void *));
