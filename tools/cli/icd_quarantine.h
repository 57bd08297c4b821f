/* The OpenCL loader starts every installed driver at once, so one that crashes takes all with it.
 * A quarantine shows child processes a private folder of .icd files, to admit them one by one. */
#ifndef CLI_ICD_QUARANTINE_H
#define CLI_ICD_QUARANTINE_H

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>

typedef struct icd_quarantine {
    char source[PATH_MAX]; /* the folder that the loader was reading */
    char folder[PATH_MAX];
    struct dirent **entries;
    int count;
} icd_quarantine;

/* Starts with none admitted, and sets OCL_ICD_VENDORS for good. False, with nothing to end, if
 * there are not several entries to tell apart, or no room for the folder. */
bool quarantine_begin(icd_quarantine *self);

bool quarantine_admit(const icd_quarantine *self, int index);
void quarantine_expel(const icd_quarantine *self, int index);

void quarantine_end(icd_quarantine *self);

#endif
