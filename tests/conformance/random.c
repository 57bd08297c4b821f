/* Random sequences of calls against the byte-array model. tests/walk/walk.h has the settings. */
#include "suite.h"

#include "tests/common/descriptors.h"
#include "tests/walk/walk.h"

enum {
    STEPS = 200
};

static void walk_on_three_queues(walk_plan plan)
{
    plan.queues[plan.queue_count++] = rig.queue;
    plan.queues[plan.queue_count++] = rig.other_queue;
    if (!walk_add_out_of_order_queue(&plan))
        walk_add_queue(&plan);
    walk(&plan);
}

TEST_EACH(a_random_walk_matches_the_model)
{
    walk_on_three_queues(walk_plan_of(STEPS));
}

TEST_ONCE(a_random_walk_that_mixes_methods_matches_the_model)
{
    walk_plan plan = walk_plan_of(STEPS);
    plan.mixes_methods = true;
    walk_on_three_queues(plan);
}

TEST_ONCE_ON("opencl", a_random_walk_on_out_of_order_queues_matches_the_model)
{
    walk_plan plan = walk_plan_of(STEPS);
    plan.mixes_methods = true;
    while (plan.queue_count < 2)
        if (!walk_add_out_of_order_queue(&plan))
            skip_because("the device has no out-of-order queues");
    walk(&plan);
}

TEST_ONCE(a_random_walk_under_a_cap_matches_the_model)
{
    walk_plan plan = walk_plan_of(STEPS);
    walk_cap_pool(&plan);
    /* The new device has yet to prove anything. */
    plan.wraps_neatly = true;
    plan.mixes_methods = true;
    walk_on_three_queues(plan);
}

TEST_ONCE(a_random_walk_over_dma_bufs_matches_the_model)
{
    zcb_desc *descs[] = {
        ZCB_DESC(.size = SMALL),
        ZCB_DESC(.size = SMALL, .flags = ZCB_CONCURRENT_READS),
        ZCB_DESC(.size = SMALL, .flags = ZCB_CPU_AT_REST),
        ZCB_DESC(.size = SMALL, .flags = ZCB_CONCURRENT_READS, .policy = ZCB_MUST_COPY),
    };
    walk_plan plan = walk_plan_of(STEPS);
    for (size_t i = 0; i < COUNT(descs); i++) {
        producer camera = new_dma_buf(SMALL);
        plan.loans[plan.loan_count++] =
            (walk_loan){wrap_fd_on(rig.device, camera, 0, descs[i]), camera.view};
    }
    walk_on_three_queues(plan);
    for (size_t i = 0; i < plan.loan_count; i++)
        release_into(plan.loans[i].buffer, plan.loans[i].outside_view);
}
