#include "tools/cli/icd_quarantine.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static int is_entry(const struct dirent *file)
{
    return fnmatch("*.icd", file->d_name, FNM_PERIOD) == 0;
}

static bool make_folder(icd_quarantine *self)
{
    if (!join(self->folder, variable_or("TMPDIR", "/tmp"), "zcbuf-doctor.XXXXXX") ||
        !mkdtemp(self->folder)) {
        self->folder[0] = '\0';
        return false;
    }
    /* The CUDA toolkit's loader needs the last slash. */
    char with_slash[PATH_MAX];
    return join(with_slash, self->folder, "") && setenv("OCL_ICD_VENDORS", with_slash, 1) == 0;
}

bool quarantine_begin(icd_quarantine *self)
{
    *self = (icd_quarantine){0};
    const char *source =
        variable_or("OCL_ICD_VENDORS", variable_or("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors"));
    if (realpath(source, self->source))
        self->count = scandir(self->source, &self->entries, is_entry, alphasort);
    if (self->count > 1 && make_folder(self))
        return true;
    quarantine_end(self);
    return false;
}

bool quarantine_admit(const icd_quarantine *self, int index)
{
    const char *name = self->entries[index]->d_name;
    char target[PATH_MAX];
    char link[PATH_MAX];
    return join(target, self->source, name) && join(link, self->folder, name) &&
           symlink(target, link) == 0;
}

void quarantine_expel(const icd_quarantine *self, int index)
{
    char link[PATH_MAX];
    if (self->folder[0] && join(link, self->folder, self->entries[index]->d_name))
        unlink(link);
}

void quarantine_end(icd_quarantine *self)
{
    for (int i = 0; i < self->count; i++) {
        quarantine_expel(self, i);
        free(self->entries[i]);
    }
    free(self->entries);
    rmdir(self->folder);
}
