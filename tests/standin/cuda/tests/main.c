#include "fixture.h"

int main(void)
{
    int failures = run_process_tests();
    failures += run_order_tests();
    failures += run_memory_tests();
    return failures > 0;
}
