/* The nodes and caps that people type for `whatif`. */
#include "fuzz.h"

#include "commands/whatif/change_caps.h"
#include "commands/whatif/change_nodes.h"

void fuzz_one(struct arena *arena, char *text, size_t length)
{
    struct node node = {.name = "gpu1", .cpus = 8, .mem_bytes = GIB, .gpus = 4};
    struct catalogue *catalogue = catalogue_create(arena);
    struct site site = {0};
    const char *words;
    struct error err;

    (void)length;
    gpu_set_add(arena, &node.gpu_types, "a100", 4);
    site_add_node(arena, &site, &node);
    catalogue_owner(catalogue, (struct owner){"ann", "lab", "normal"});
    caps_change(arena, &site, catalogue, text, &words, &err);
    if (nodes_find_model(arena, &site, text, &node, &err) == 0)
        nodes_add(arena, &site, &node, 1, NULL);
    nodes_remove(arena, &site, text, &words, &err);
}
