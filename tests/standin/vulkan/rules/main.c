#include "rig.h"

#include <string.h>

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "leak") == 0) {
        open_rig(NULL);
        block_create(VISIBLE | COHERENT, 4);
        close_rig(NULL);
        return 0;
    }
    return run_memory_tests() + run_import_tests() + run_order_tests() != 0;
}
