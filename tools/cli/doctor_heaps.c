/* The doctor's look at the machine's heaps, as JSON. */
#include <string.h>
#include <zcbuf/fd.h>

#include "tools/cli/child.h"
#include "tools/cli/command.h"
#include "tools/cli/doctor.h"

/* Firmware may answer a CPU that touches such memory by resetting the machine. */
static bool may_be_protected(const char *name)
{
    return strstr(name, "secure") || strstr(name, "protected") || strstr(name, "restricted");
}

static void time_heap(json_t *heap, const char *name)
{
    double speed;
    if (name && may_be_protected(name))
        json_object_set_new(heap, "reason", json_text("not timed: it may be closed to the CPU"));
    else if (zcb_measure_heap(name, &speed) == ZCB_OK)
        json_object_set_new(heap, "cpu_read_mb_s", json_real(speed / 1e6));
    else
        json_object_set_new(heap, "reason", json_text(zcb_error()));
}

int survey_heaps_in_child(bool timed)
{
    json_t *known = json_pack("{s:[]}", "heaps");
    zcb_heap_info info = ZCB_INIT(zcb_heap_info);
    for (size_t i = 0; zcb_list_heaps(i, &info) == ZCB_OK; i++) {
        json_t *heap = json_pack("{s:o, s:b, s:b}", "name", json_text(info.name), "usable",
                                 info.usable, "gives_dma_bufs", info.gives_dma_bufs);
        json_array_append_new(json_object_get(known, "heaps"), heap);
        if (!info.usable) {
            json_object_set_new(heap, "reason", json_text(info.reason));
        } else if (timed) {
            child_begin_step("timing a heap", known);
            time_heap(heap, info.name);
        }
    }
    if (timed) {
        json_t *plain = json_object();
        time_heap(plain, NULL);
        json_object_set_new(known, "plain_memory", plain);
    }
    child_begin_step(NULL, known);
    json_decref(known);
    return EXIT_SUCCESS;
}
