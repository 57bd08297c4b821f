#include "core/survey.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.h"
#include "os/library.h"
#include "util/numbers.h"

zcb_finding *zcb_survey_report(zcb_survey *survey, const char *rule)
{
    zcb_finding *finding = survey->count++ == survey->wanted ? &survey->kept : &survey->dropped;
    *finding = (zcb_finding){.rule = rule, .api = survey->api};
    return finding;
}

const char *zcb_survey_variable(const zcb_survey *survey, const char *name)
{
    return survey->root[0] ? NULL : zcb_environment(name);
}

/* A path that does not fit becomes "", which names nothing. */
static const char *join(char joined[PATH_MAX], const char *folder, const char *name)
{
    bool has_slash = !folder[0] || folder[strlen(folder) - 1] == '/' || name[0] == '/';
    if (snprintf(joined, PATH_MAX, "%s%s%s", folder, has_slash ? "" : "/", name) >= PATH_MAX)
        joined[0] = '\0';
    return joined;
}

int zcb_survey_access(const zcb_survey *survey, const char *path, int mode)
{
    char real[PATH_MAX];
    return access(join(real, survey->root, path), mode) == 0 ? 0 : errno;
}

FILE *zcb_survey_open(const zcb_survey *survey, const char *path)
{
    char real[PATH_MAX];
    struct stat facts;
    if (stat(join(real, survey->root, path), &facts) != 0)
        return NULL;
    if (S_ISREG(facts.st_mode))
        return fopen(real, "re");
    errno = S_ISDIR(facts.st_mode) ? EISDIR : EINVAL;
    return NULL;
}

bool zcb_survey_each(zcb_survey *survey, const char *folder, const char *pattern, zcb_visit *visit,
                     void *context)
{
    char path[PATH_MAX];
    struct dirent **entries;
    int count = scandir(join(path, survey->root, folder), &entries, NULL, alphasort);
    if (count < 0)
        return false;
    bool stopped = false;
    for (int i = 0; i < count; i++) {
        if (!stopped && fnmatch(pattern, entries[i]->d_name, FNM_PERIOD) == 0)
            stopped = visit(survey, join(path, folder, entries[i]->d_name), context);
        free(entries[i]);
    }
    free(entries);
    return stopped;
}

static bool keep_if_there(zcb_survey *survey, const char *path, void *kept)
{
    snprintf(kept, PATH_MAX, "%s", path);
    return zcb_survey_access(survey, path, F_OK) == 0;
}

bool zcb_survey_find(zcb_survey *survey, const char *folder, const char *pattern,
                     char path[PATH_MAX])
{
    char whole[PATH_MAX];
    if (!strpbrk(pattern, "*?["))
        return keep_if_there(survey, join(whole, folder, pattern), path);
    return zcb_survey_each(survey, folder, pattern, keep_if_there, path);
}

typedef struct search {
    const char *pattern;
    char *path;
} search;

static bool search_folders_listed_in(zcb_survey *survey, const char *list, void *context)
{
    const search *wanted = context;
    FILE *file = zcb_survey_open(survey, list);
    if (!file)
        return false;
    bool found = false;
    for (char line[PATH_MAX]; !found && fgets(line, sizeof line, file);) {
        line[strcspn(line, " \t\r\n#")] = '\0';
        found = line[0] == '/' && zcb_survey_find(survey, line, wanted->pattern, wanted->path);
    }
    (void)fclose(file);
    return found;
}

bool zcb_survey_find_library(zcb_survey *survey, const char *pattern, char path[PATH_MAX])
{
    static const char *const usual[] = {
        "/usr/lib/x86_64-linux-gnu",
        "/usr/lib/aarch64-linux-gnu",
        "/usr/lib/arm-linux-gnueabihf",
        "/usr/lib64",
        "/usr/lib",
        "/lib64",
        "/lib",
    };
    for (const char *rest = zcb_survey_variable(survey, "LD_LIBRARY_PATH"); rest && *rest;) {
        char folder[PATH_MAX];
        size_t length = strcspn(rest, ":");
        snprintf(folder, sizeof folder, "%.*s", (int)length, rest);
        if (zcb_survey_find(survey, length ? folder : ".", pattern, path))
            return true;
        rest += length + (rest[length] != '\0');
    }
    for (size_t i = 0; i < ZCB_COUNT(usual); i++) {
        if (zcb_survey_find(survey, usual[i], pattern, path))
            return true;
    }
    search wanted = {pattern, path};
    return search_folders_listed_in(survey, "/etc/ld.so.conf", &wanted) ||
           zcb_survey_each(survey, "/etc/ld.so.conf.d", "*.conf", search_folders_listed_in,
                           &wanted);
}

/* From the file, since getgrgid would load modules and knows nothing of another root. */
static void name_group(const zcb_survey *survey, gid_t group, char *name, size_t capacity)
{
    snprintf(name, capacity, "%lu", (unsigned long)group);
    FILE *file = zcb_survey_open(survey, "/etc/group");
    if (!file)
        return;
    for (char line[1024]; fgets(line, sizeof line, file);) {
        size_t length = strcspn(line, ":");
        const char *number = line[length] ? strchr(line + length + 1, ':') : NULL;
        if (number && strtoul(number + 1, NULL, 10) == group) {
            snprintf(name, capacity, "%.*s", (int)length, line);
            break;
        }
    }
    (void)fclose(file);
}

static bool check_node(zcb_survey *survey, const char *path, void *unused)
{
    (void)unused;
    char real[PATH_MAX];
    struct stat facts;
    int error = zcb_survey_access(survey, path, R_OK | W_OK);
    if ((error != EACCES && error != EPERM) || stat(join(real, survey->root, path), &facts) != 0 ||
        S_ISDIR(facts.st_mode))
        return false;
    char group[64];
    name_group(survey, facts.st_gid, group, sizeof group);
    zcb_finding *finding = zcb_survey_report(survey, "permission");
    ZCB_SAY(finding->problem, "this user may not read and write %s (mode %03o, group %s)", path,
            (unsigned)facts.st_mode & 0777U, group);
    if (error == EPERM || (facts.st_mode & 0006U) == 0006U)
        ZCB_SAY(finding->remedy, "Its mode is not the cause: a container or a security policy "
                                 "withholds it. Pass the device in, or allow it in the policy.");
    else if ((facts.st_mode & 0060U) == 0060U && facts.st_gid != 0)
        ZCB_SAY(finding->remedy,
                "Add the user to the group %s (usermod -aG, as root), and log in again.", group);
    else
        ZCB_SAY(finding->remedy, "No group but root's has access. Add a udev rule that gives it "
                                 "GROUP=\"video\", MODE=\"0660\", and join that group.");
    return false;
}

void zcb_survey_nodes(zcb_survey *survey, const char *folder, const char *pattern)
{
    zcb_survey_each(survey, folder, pattern, check_node, NULL);
}
