/* A read-only look at the files of a machine, or of a folder that stands for one. Paths given and
 * reported are as that machine sees them. */
#ifndef ZCB_CORE_SURVEY_H
#define ZCB_CORE_SURVEY_H

#include <limits.h>
#include <stdio.h>
#include <zcbuf/diagnose.h>

typedef struct zcb_survey {
    const char *root; /* "" for this machine */
    const char *api;
    size_t wanted; /* the index of the finding to keep */
    size_t count;
    zcb_finding kept;
    zcb_finding dropped;
} zcb_survey;

/* A new finding, for the caller to append the problem and the remedy to. */
zcb_finding *zcb_survey_report(zcb_survey *survey, const char *rule);

#define ZCB_SAY(field, ...) zcb_append(field, sizeof(field), __VA_ARGS__)

/* A variable's value. NULL under another root, where this process's paths mean nothing. */
const char *zcb_survey_variable(const zcb_survey *survey, const char *name);

/* As access(2). Gives 0 or errno. */
int zcb_survey_access(const zcb_survey *survey, const char *path, int mode);

/* Opens a regular file for reading. NULL, with errno set, for anything else. */
FILE *zcb_survey_open(const zcb_survey *survey, const char *path);

/* Visits the entries that match a shell pattern, in order, until a visit gives true. */
typedef bool zcb_visit(zcb_survey *survey, const char *path, void *context);
bool zcb_survey_each(zcb_survey *survey, const char *folder, const char *pattern, zcb_visit *visit,
                     void *context);

/* The first file that matches, in one folder or in all those that libraries are loaded from. */
bool zcb_survey_find(zcb_survey *survey, const char *folder, const char *pattern,
                     char path[PATH_MAX]);
bool zcb_survey_find_library(zcb_survey *survey, const char *pattern, char path[PATH_MAX]);

/* Reports each matching device node that this user may not read and write. */
void zcb_survey_nodes(zcb_survey *survey, const char *folder, const char *pattern);

#endif
