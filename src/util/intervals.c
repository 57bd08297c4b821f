/* A treap ordered by where intervals begin. Its depth, and so its recursion, is logarithmic. */
#include "util/intervals.h"

#include <stddef.h>

/* NOLINTBEGIN(misc-no-recursion) */

static uint64_t priority(const zcb_interval *node)
{
    uint64_t mixed = (uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15);
    return (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

static bool comes_after(const zcb_interval *a, const zcb_interval *b)
{
    return a->begin != b->begin ? a->begin > b->begin : (uintptr_t)a > (uintptr_t)b;
}

static zcb_interval *refresh(zcb_interval *node)
{
    node->furthest_end = node->end;
    for (int side = 0; side < 2; side++) {
        const zcb_interval *child = node->children[side];
        if (child && child->furthest_end > node->furthest_end)
            node->furthest_end = child->furthest_end;
    }
    return node;
}

static zcb_interval *with(zcb_interval *root, zcb_interval *node)
{
    if (!root)
        return node;
    bool side = comes_after(node, root);
    zcb_interval *child = with(root->children[side], node);
    if (priority(child) <= priority(root)) {
        root->children[side] = child;
        return refresh(root);
    }
    root->children[side] = child->children[!side];
    child->children[!side] = refresh(root);
    return refresh(child);
}

static zcb_interval *joined(zcb_interval *low, zcb_interval *high)
{
    if (!low || !high)
        return low ? low : high;
    if (priority(low) > priority(high)) {
        low->children[1] = joined(low->children[1], high);
        return refresh(low);
    }
    high->children[0] = joined(low, high->children[0]);
    return refresh(high);
}

static zcb_interval *without(zcb_interval *root, const zcb_interval *node)
{
    if (root == node)
        return joined(root->children[0], root->children[1]);
    bool side = comes_after(node, root);
    root->children[side] = without(root->children[side], node);
    return refresh(root);
}

static zcb_interval *search(zcb_interval *node, uintptr_t begin, uintptr_t end,
                            zcb_interval_test *test, void *context)
{
    if (!node || node->furthest_end <= begin)
        return NULL;
    zcb_interval *found = search(node->children[0], begin, end, test, context);
    if (found || node->begin >= end)
        return found;
    if (node->end > begin && (!test || test(node, context)))
        return node;
    return search(node->children[1], begin, end, test, context);
}

/* NOLINTEND(misc-no-recursion) */

void zcb_intervals_add(zcb_intervals *set, zcb_interval *interval, uintptr_t begin, uintptr_t end)
{
    *interval = (zcb_interval){.begin = begin, .end = end, .furthest_end = end};
    set->root = with(set->root, interval);
}

void zcb_intervals_remove(zcb_intervals *set, zcb_interval *interval)
{
    set->root = without(set->root, interval);
}

zcb_interval *zcb_intervals_find(const zcb_intervals *set, uintptr_t begin, uintptr_t end,
                                 zcb_interval_test *test, void *context)
{
    return search(set->root, begin, end, test, context);
}
