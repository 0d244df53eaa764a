#include "../support/unit.h"
#include "model/gpu_catalogue.h"

#include <string.h>

/* Sizes are from the makers' data sheets. */
TEST(every_spelling_of_a_model_gives_its_memory)
{
    static const struct {
        const char *type;
        int64_t gib;
    } cases[] = {
        {"a100", 80},
        {"NVIDIA A100-PCIE-40GB", 40},
        {"a100_40", 40},
        {"Tesla V100-SXM2-32GB", 32},
        {"v100", 16},
        {"rtx2080ti", 11},
        {"GeForce RTX 2080 Ti", 11},
        {"2080", 8},
        {"nvidia_l40s", 48},
        {"a100_3g.20gb", 20},
        {"AMD Instinct MI300X", 192},
        {"A10", 24},
    };
    static const struct gpu_catalogue built_in;

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_int_equal(gpu_catalogue_mem_bytes(&built_in, cases[i].type, NULL),
                         cases[i].gib * GIB);
    assert_false(known(gpu_catalogue_mem_bytes(&built_in, "a1000x", NULL)));
    assert_false(known(gpu_catalogue_mem_bytes(&built_in, NULL, "gpu01")));
}

TEST(the_configuration_overrides_by_model_and_by_node)
{
    static const char text[] =
        "gpus:\n  models: {a100: 40G, own: 6G}\n  nodes:\n    gpu[01-02]: 32G\n";
    const struct config_key *const keys[] = {gpu_config_keys, NULL};
    struct gpu_catalogue catalogue;
    struct config config;
    struct error err;

    assert_int_equal(config_parse(arena, "test", text, strlen(text), keys, &config, &err), 0);
    assert_int_equal(gpu_catalogue_load(arena, &config, &catalogue, &err), 0);
    assert_int_equal(gpu_catalogue_mem_bytes(&catalogue, "NVIDIA A100", "gpu03"), 40 * GIB);
    assert_int_equal(gpu_catalogue_mem_bytes(&catalogue, "own", NULL), 6 * GIB);
    assert_int_equal(gpu_catalogue_mem_bytes(&catalogue, "v100", "gpu02"), 32 * GIB);
}

UNIT_MAIN(UNIT_TEST(every_spelling_of_a_model_gives_its_memory),
          UNIT_TEST(the_configuration_overrides_by_model_and_by_node))
