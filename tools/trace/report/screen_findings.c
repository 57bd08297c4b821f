#include "tools/trace/report/screen_findings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/report/rules.h"
#include "tools/trace/report/words.h"

enum {
    FINDING_INDENT = 5,
    SAVING_COLUMN = 28,
    LEAST_SHOWN_NS = 10000,
};

static void put_heading(page *out, const finding *found, size_t number)
{
    page_begin(out, FINDING_INDENT, 2);
    page_put(out, STYLE_BOLD, "%3zu  %s", number, found->rule->name);
    page_tab(out, SAVING_COLUMN);
    if (found->rule->wrong_results)
        page_put(out, STYLE_RED, "results may be wrong");
    else if (found->saving.excuse == EXCUSE_TRIFLING)
        page_put(out, STYLE_PLAIN, "little to save");
    else if (found->saving.ns && found->saving.ns < LEAST_SHOWN_NS)
        page_put(out, STYLE_PLAIN, "saves under %s", time_amount(LEAST_SHOWN_NS).text);
    else if (found->saving.ns)
        page_put(out, STYLE_GREEN, "saves about %s",
                 time_amount(rounded_estimate(found->saving.ns)).text);
    else
        page_put(out, STYLE_PLAIN,
                 found->saving.excuse ? "nothing to save" : "saving not measured");
    page_put(out, STYLE_DIM, " (%s)", found->inferred ? "inferred" : "observed");
    page_end(out);
}

static void put_measures(page *out, const finding *found)
{
    const trace_tally *tally = &found->tally;
    const trace_kind *kind = &found->site->kind;
    const char *function = found->site->function ? found->site->function : "a call";
    page_begin(out, FINDING_INDENT, 2);
    page_tab(out, FINDING_INDENT);
    if (!found->rule->applies)
        page_put(out, STYLE_PLAIN, "%" PRIu64 " blocking calls, such as %s,", tally->count,
                 function);
    else if (tally->count == 1)
        page_put(out, STYLE_PLAIN, "%s, once", function);
    else
        page_put(out, STYLE_PLAIN, "%s, %" PRIu64 " times", function, tally->count);
    if (found->frames)
        page_put(out, STYLE_PLAIN, " in %" PRIu64 " frames", found->frames);
    if (tally->bytes && kind->action != TRACE_KERNEL)
        page_put(out, STYLE_PLAIN, ": %s%s", bytes_amount(tally->bytes).text,
                 is_outbound(kind)  ? " to the device"
                 : is_inbound(kind) ? " to the host"
                                    : "");
    uint64_t ns = tally->bytes && site_copies(found->site) ? tally->copy_ns : tally->call_ns;
    if (ns && !found->rule->wrong_results)
        page_put(out, STYLE_PLAIN, ", taking %s", time_amount(ns).text);
    page_end(out);
}

/* The number of an earlier finding with this advice, or 0. */
static size_t same_advice(const trace_report *report, size_t index, const char *advice)
{
    for (size_t i = 0; i < index; i++) {
        char *earlier = finding_advice(report, &report->findings[i]);
        bool same = earlier && strcmp(earlier, advice) == 0;
        free(earlier);
        if (same)
            return i + 1;
    }
    return 0;
}

static void put_finding(page *out, const trace_report *report, size_t index)
{
    const finding *found = &report->findings[index];
    char *place = place_text(&found->site->place, false);
    char *advice = finding_advice(report, found);
    size_t earlier = advice ? same_advice(report, index, advice) : 0;
    page_end(out);
    put_heading(out, found, index + 1);
    page_begin(out, FINDING_INDENT, 2);
    page_tab(out, FINDING_INDENT);
    page_put(out, STYLE_CYAN, "%s", place ? place : "");
    page_end(out);
    put_measures(out, found);
    page_begin(out, FINDING_INDENT, 5);
    page_tab(out, FINDING_INDENT);
    if (earlier)
        page_put(out, STYLE_PLAIN, "The advice of %zu holds here too.", earlier);
    else
        page_put(out, STYLE_PLAIN, "%s", advice ? advice : "");
    page_end(out);
    free(advice);
    free(place);
}

void screen_put_findings(page *out, const trace_report *report, size_t last_line)
{
    size_t shown = 0;
    for (; shown < report->finding_count; shown++) {
        page trial = {.lines = out->lines};
        put_finding(&trial, report, shown);
        size_t lines_for_rest = shown + 1 < report->finding_count ? 2 : 0;
        if (shown && trial.lines + lines_for_rest > last_line)
            break;
        put_finding(out, report, shown);
    }
    size_t rest = report->finding_count - shown;
    if (!rest)
        return;
    page_end(out);
    page_begin(out, FINDING_INDENT, 1);
    page_tab(out, FINDING_INDENT);
    page_put(out, STYLE_DIM, "%zu more finding%s: --json FILE has all.", rest, plural(rest));
    page_end(out);
}
