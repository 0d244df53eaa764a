/* Prints the seconds that Jansson takes to write the JSON of a file, once it has all of it as a
 * tree: the least that rendering through Jansson would cost. */
#include <jansson.h>
#include <stdio.h>
#include <time.h>

int main(int argc, char **argv)
{
    json_t *tree = argc == 2 ? json_load_file(argv[1], 0, NULL) : NULL;
    clock_t started = clock();

    if (!tree || json_dump_file(tree, "/dev/null", 0) < 0)
        return 1;
    printf("%f\n", (double)(clock() - started) / CLOCKS_PER_SEC);
    return 0;
}
