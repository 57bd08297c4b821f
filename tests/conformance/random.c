/* Random sequences of calls against the byte-array model. tests/walk/walk.h has the settings. */
#include "suite.h"

#include "tests/walk/walk.h"

enum {
    STEPS = 200
};

static void walk_on_three_queues(walk_plan plan)
{
    plan.queues[plan.queue_count++] = rig.queue;
    plan.queues[plan.queue_count++] = rig.other_queue;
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
