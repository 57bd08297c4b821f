#include "rig.h"

#include <stdio.h>

enum {
    MOST_TESTS = 64
};

int main(int argc, char **argv)
{
    if (!getenv("ZCBUF_STANDIN_OPENCL")) {
        fputs("run this under tests/runtimes/with-runtime.sh standin-opencl-MODEL\n", stderr);
        return 2;
    }
    rig_find_device();
    if (argc > 1)
        return act_out(argv[1]);

    const struct rule *groups[] = {sharing_rules,  import_rules,  dma_buf_rules, ordering_rules,
                                   protocol_rules, program_rules, process_rules};
    struct CMUnitTest tests[MOST_TESTS];
    size_t count = 0;
    for (size_t i = 0; i < sizeof groups / sizeof(void *); i++) {
        for (const struct rule *rule = groups[i]; rule->models; rule++) {
            assert_true(count < MOST_TESTS);
            if (model_among(rule->models))
                tests[count++] = rule->test;
        }
    }

    bool works = model_among(WORKING);
    if (works)
        rig_open();
    int failed = _cmocka_run_group_tests("rules", tests, count, NULL, NULL);
    if (works)
        rig_close();
    return failed != 0;
}
