/* muster-record, which `muster record` becomes once it has read the configuration. */
#include "base/units.h"
#include "recorder/recorder.h"

#include <getopt.h>
#include <stdio.h>

enum { EXIT_WRONG_USAGE = 2 };

static const char usage[] =
    "Usage: " RECORDER_PROGRAM " --out DIR [--interval SECONDS] [--quiet] -- PROGRAM [ARG...]\n"
    "       " RECORDER_PROGRAM " --out DIR [--interval SECONDS] --node [--node-name NAME]\n";

static int refuse(const char *cause)
{
    fprintf(stderr, "%s%s", cause, usage);
    return EXIT_WRONG_USAGE;
}

int main(int argc, char **argv)
{
    static const struct option known_options[] = {{"out", required_argument, NULL, 'o'},
                                                  {"interval", required_argument, NULL, 'i'},
                                                  {"quiet", no_argument, NULL, 'q'},
                                                  {"node", no_argument, NULL, 'n'},
                                                  {"node-name", required_argument, NULL, 'N'},
                                                  {"version", no_argument, NULL, 'V'},
                                                  {"help", no_argument, NULL, 'h'},
                                                  {0}};
    struct recorder_options options = {.interval_s = 10};
    bool is_for_node = false;

    for (int letter; (letter = getopt_long(argc, argv, "+", known_options, NULL)) != -1;) {
        switch (letter) {
        case 'o':
            options.folder = optarg;
            break;
        case 'i':
            if (real_parse(optarg, &options.interval_s) < 0 ||
                options.interval_s < RECORDER_SHORTEST_INTERVAL_S ||
                options.interval_s > RECORDER_LONGEST_INTERVAL_S)
                return refuse("muster: --interval takes 0.05 to 300 seconds\n");
            break;
        case 'q':
            options.is_quiet = true;
            break;
        case 'n':
            is_for_node = true;
            break;
        case 'N':
            options.node_name = optarg;
            break;
        case 'V':
        case 'h':
            fputs(letter == 'V' ? RECORDER_PROGRAM " " MUSTER_VERSION "\n" : usage, stdout);
            return 0;
        default:
            return refuse("");
        }
    }
    options.program = &argv[optind];
    if (!options.folder || !*options.folder || is_for_node == (optind < argc))
        return refuse("");
    if (is_for_node)
        return record_node(&options);
    record_program(&options);
}
