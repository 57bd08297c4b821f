/* The doctor's results as text, one screen for each device. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tools/cli/doctor.h"
#include "tools/cli/terminal.h"
#include "tools/cli/text.h"

enum {
    WIDTH = 100,
    NAME_WIDTH = 23,
    LABEL_WIDTH = 13,
};

/* A label, and a text beside it that wraps at spaces. */
__attribute__((format(printf, 2, 3))) static void paragraph(const char *label, const char *format,
                                                            ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    const size_t indent = 2 + LABEL_WIDTH;
    size_t column = indent;
    printf("  %-*s", LABEL_WIDTH, label);
    for (char *rest = text, *word; (word = strsep(&rest, " "));) {
        if (column > indent && column + 1 + strlen(word) > WIDTH) {
            printf("\n%*s", (int)indent, "");
            column = indent;
        } else if (word != text) {
            column += (size_t)printf(" ");
        }
        text_print(stdout, word);
        column += strlen(word);
    }
    putchar('\n');
    free(text);
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static bool holds(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static void print_heading(const json_t *device)
{
    terminal_style(stdout, STYLE_BOLD);
    printf("%s  ", text_in(device, "id"));
    text_print(stdout, text_in(device, "name"));
    terminal_style(stdout, STYLE_PLAIN);
    printf(" (%s)\n", text_in(device, "kind"));
    paragraph("driver", "%s", text_in(device, "driver"));
    if (*text_in(device, "driver_release_text"))
        paragraph("release", "%s", text_in(device, "driver_release_text"));
    if (*text_in(device, "driver_file"))
        paragraph("file", "%s", text_in(device, "driver_file"));
    if (*text_in(device, "profile")) {
        paragraph("profile", "%s", text_in(device, "profile"));
        paragraph("", "%s", text_in(device, "profile_state"));
    }
}

static void print_cell(const json_t *row, const char *key, int width)
{
    if (json_object_get(row, key))
        printf(" %*.0f", width, number_in(row, key));
    else
        printf(" %*s", width, "-");
}

static void print_row(const char *name, const json_t *row, bool timed)
{
    const char *verdict = text_in(row, "verdict");
    printf("  %-*s", NAME_WIDTH, name);
    terminal_style(stdout, strcmp(verdict, "shared") == 0 ? STYLE_GREEN : STYLE_YELLOW);
    printf("%-9s", verdict);
    terminal_style(stdout, STYLE_PLAIN);
    /* A method that only allocates asks nothing of the caller. */
    const json_t *rules = holds(row, "can_wrap") ? row : NULL;
    print_cell(rules, "min_alignment", 7);
    print_cell(rules, "size_multiple", 6);
    if (timed) {
        print_cell(row, "cold_us", 9);
        print_cell(row, "warm_us", 9);
        print_cell(row, "cpu_write_mb_s", 11);
        print_cell(row, "cpu_read_mb_s", 11);
    }
    putchar('\n');
}

static bool has_verdict(const json_t *method, const char *verdict)
{
    return strcmp(text_in(method, "verdict"), verdict) == 0;
}

static void print_table(const json_t *device)
{
    const json_t *methods = json_object_get(device, "methods");
    const json_t *plain = json_object_get(device, "plain_memory");
    printf("\n  %-*s%-9s %7s %6s", NAME_WIDTH, "method", "verdict", "address", "size");
    if (plain)
        printf(" %9s %9s %11s %11s", "cold us", "warm us", "write MB/s", "read MB/s");
    putchar('\n');
    bool has_rules = false;
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const json_t *method = json_array_get(methods, i);
        has_rules |= holds(method, "can_wrap") && number_in(method, "min_alignment") > 0;
        if (!has_verdict(method, "unavailable"))
            print_row(text_in(method, "name"), method, plain != NULL);
    }
    if (plain)
        print_row("plain memory", plain, true);
    terminal_style(stdout, STYLE_DIM);
    if (has_rules)
        puts("  To be shared, your own memory needs an address and a size that are multiples of "
             "these.");
    if (plain)
        puts(
            "  Warm is a 1080p RGB frame to the GPU and one back; cold adds getting their memory.");
    terminal_style(stdout, STYLE_PLAIN);
    putchar('\n');
}

static const char *short_name(const json_t *method)
{
    const char *name = text_in(method, "name");
    const char *dot = strchr(name, '.');
    return dot ? dot + 1 : name;
}

static bool are_alike(const json_t *one, const json_t *other)
{
    if (holds(one, "absent") || holds(other, "absent"))
        return holds(one, "absent") == holds(other, "absent");
    return has_verdict(one, text_in(other, "verdict")) &&
           strcmp(text_in(one, "reason"), text_in(other, "reason")) == 0;
}

/* Methods with the same verdict and reason share a paragraph, at the first of them. */
static void print_reason(const json_t *methods, size_t index)
{
    const json_t *method = json_array_get(methods, index);
    char names[512] = "";
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const json_t *other = json_array_get(methods, i);
        if (!are_alike(method, other))
            continue;
        if (i < index)
            return;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", short_name(other));
    }
    if (holds(method, "absent"))
        paragraph("unavailable", "%s: this driver does not offer %s", names,
                  strchr(names, ',') ? "them" : "it");
    else
        paragraph(text_in(method, "verdict"), "%s: %s", names, text_in(method, "reason"));
    if (*text_in(method, "remedy"))
        paragraph("", "%s", text_in(method, "remedy"));
}

static void print_reasons(const json_t *methods)
{
    for (zcb_verdict verdict = ZCB_UNKNOWN; verdict <= ZCB_UNAVAILABLE; verdict++) {
        for (size_t i = 0; i < json_array_size(methods); i++) {
            if (has_verdict(json_array_get(methods, i), zcb_verdict_name(verdict)))
                print_reason(methods, i);
        }
    }
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const json_t *method = json_array_get(methods, i);
        if (*text_in(method, "trouble"))
            paragraph("note", "%s: %s", short_name(method), text_in(method, "trouble"));
    }
}

static void print_crossover(const json_t *device, const json_t *advice)
{
    const char *label = "CPU or GPU";
    double bytes = number_in(advice, "cpu_faster_below_bytes");
    bool in_mib = bytes >= 10 * 1024 * 1024;
    if (strcmp(text_in(device, "kind"), "cpu") == 0)
        paragraph(label, "This device is the CPU. At any size, threads of your own can do the same "
                         "work without the driver's overhead.");
    else if (holds(advice, "cpu_always_faster"))
        paragraph(label, "For light work of one pass the CPU is the better place at any size: "
                         "the trip costs more than the work. Send only heavier jobs.");
    else if (bytes > 0)
        paragraph(label,
                  "For light work of one pass, one CPU core is likely faster on frames below %.0f "
                  "%s. Heavier work pays off sooner.",
                  bytes / (in_mib ? 1024 * 1024 : 1024) + 0.5, in_mib ? "MiB" : "KiB");
}

static void print_advice(const json_t *device, const json_t *advice)
{
    static const char *const labels[DOCTOR_PURPOSES] = {"for input", "for output", "for reuse"};
    putchar('\n');
    for (size_t i = 0; i < DOCTOR_PURPOSES; i++) {
        const json_t *choice = json_object_get(advice, purpose_keys[i]);
        const char *method = text_in(choice, "method");
        paragraph(labels[i], "%s%s%s", method, *method ? ": " : "", text_in(choice, "reason"));
    }
    if (!holds(advice, "tuned"))
        paragraph("", "These choices are by the rules. After `zcbuf tune`, zcbuf goes by timings.");
    print_crossover(device, advice);
}

static void print_finding(const json_t *finding)
{
    terminal_style(stdout, STYLE_RED);
    paragraph(text_in(finding, "rule"), "%s", text_in(finding, "problem"));
    terminal_style(stdout, STYLE_PLAIN);
    paragraph("", "%s", text_in(finding, "remedy"));
}

void print_examined_device(const json_t *device)
{
    const json_t *methods = json_object_get(device, "methods");
    const json_t *advice = json_object_get(device, "advice");
    const json_t *findings = json_object_get(device, "findings");
    print_heading(device);
    if (json_array_size(methods)) {
        print_table(device);
        print_reasons(methods);
    }
    if (advice)
        print_advice(device, advice);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        putchar('\n');
        print_finding(json_array_get(findings, i));
    }
    putchar('\n');
}

static void print_heap(const char *name, const json_t *heap)
{
    char speed[32] = "";
    if (json_object_get(heap, "cpu_read_mb_s"))
        snprintf(speed, sizeof speed, "read at %.0f MB/s", number_in(heap, "cpu_read_mb_s"));
    const char *detail = *speed ? speed : text_in(heap, "reason");
    const char *label = holds(heap, "usable") ? "usable" : "unavailable";
    paragraph(json_object_get(heap, "usable") ? label : "to compare", "%s%s%s", name,
              *detail ? ": " : "", detail);
}

void print_heaps(const json_t *survey)
{
    const json_t *heaps = json_object_get(survey, "heaps");
    const json_t *plain = json_object_get(survey, "plain_memory");
    terminal_style(stdout, STYLE_BOLD);
    puts("Heaps for buffers that others can use");
    terminal_style(stdout, STYLE_PLAIN);
    for (size_t i = 0; i < json_array_size(heaps); i++)
        print_heap(text_in(json_array_get(heaps, i), "name"), json_array_get(heaps, i));
    if (plain)
        print_heap("plain memory", plain);
    putchar('\n');
}

static void print_findings_for(const json_t *findings, const char *api)
{
    bool headed = false;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        if (strcmp(text_in(finding, "api"), api) != 0)
            continue;
        if (!headed) {
            terminal_style(stdout, STYLE_BOLD);
            printf("Findings%s%s\n", *api ? " for " : "", api);
            terminal_style(stdout, STYLE_PLAIN);
        }
        headed = true;
        print_finding(finding);
    }
}

void print_findings(const json_t *findings)
{
    print_findings_for(findings, "");
    for (size_t i = 0; zcb_api_name(i); i++)
        print_findings_for(findings, zcb_api_name(i));
}
