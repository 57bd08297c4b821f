#include "tools/trace/collect/warnings.h"

#include "tools/trace/record/names.h"

static const struct {
    uint32_t flag;
    bool is_gap;
    const char *text;
} losses[] = {
    {RECORD_LOST_GAPS, true, "had more gaps than can be listed. Mend those shown, and run again."},
    {RECORD_LOST_REMARKS, false, "had more remarks than can be listed."},
    {RECORD_LOST_PLACES, false,
     "made calls from more places than can be kept. The totals are exact, but some calls are "
     "listed without a place."},
    {RECORD_LOST_KINDS, false,
     "made more kinds of call than can be kept. The totals are exact, but some calls are counted "
     "together and get no advice."},
    {RECORD_LOST_HAND_OVERS, true,
     "made more kinds of call than can be kept, so some of its host memory could not be judged. "
     "Trace a smaller part of it."},
    {RECORD_LOST_DEVICES, false,
     "used more devices than can be kept, so some calls are listed without one."},
    {RECORD_LOST_ENVIRONMENT, false,
     "had a larger environment than can be kept, so the driver was examined with a part of it."},
};

static const struct {
    const char *name;
    const char *variables;
} apis[TRACE_APIS] = {
    [TRACE_OPENCL] = {"OpenCL", "LD_PRELOAD and OPENCL_LAYERS"},
    [TRACE_CUDA] = {"CUDA", "CUDA_INJECTION64_PATH"},
    [TRACE_LEVEL_ZERO] = {"Level Zero", "LD_PRELOAD and ZE_ENABLE_TRACING_LAYER"},
};

static bool add_unseen_api(trace_run *run, const char *program, int api, uint8_t presence)
{
    if (presence == RECORD_ABSENT)
        return true;
    if (presence == RECORD_LOADED)
        return trace_add_note(run, false, "%s loaded %s, but no call to it was seen.", program,
                              apis[api].name);
    return trace_add_note(run, true,
                          "%s used %s, but the tracer did not attach to it. See that the program "
                          "keeps %s, and that zcbuf was built with this API's headers.",
                          program, apis[api].name, apis[api].variables);
}

bool warnings_add_ending(trace_run *run, const record_file *file)
{
    const char *program = file_name_of(file->program);
    if (file->awaits_records)
        return trace_add_note(run, true,
                              "%s ended before the driver had told of the last copies in graphs "
                              "and migrations of managed memory. Let it end through exit, not by a "
                              "signal, _exit or exec.",
                              program);
    /* Not a gap, since Go's programs and Python's workers always end so. */
    return file->has_exited ||
           trace_add_note(run, false,
                          "%s ended by a signal, _exit or exec. A call that had not returned by "
                          "then is not counted.",
                          program);
}

bool warnings_add(trace_run *run, const record_file *file)
{
    const char *program = file_name_of(file->program);
    bool ok = true;
    for (uint32_t i = 0; ok && i < file->counts.notes; i++)
        ok = trace_add_note(run, file->notes[i].is_gap, "%s", file->notes[i].text);
    for (int api = 0; ok && api < TRACE_APIS; api++)
        if (!file->attached[api])
            ok = add_unseen_api(run, program, api, file->presence[api]);
    for (size_t i = 0; ok && i < sizeof losses / sizeof *losses; i++)
        if (file->lost & losses[i].flag)
            ok = trace_add_note(run, losses[i].is_gap, "%s %s", program, losses[i].text);
    return ok;
}
