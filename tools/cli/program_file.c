#include "tools/cli/program_file.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_program(const char *path, struct stat *facts)
{
    return stat(path, facts) == 0 && S_ISREG(facts->st_mode) && access(path, X_OK) == 0;
}

static bool find_program(const char *name, char path[PATH_MAX], struct stat *facts)
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path, facts);
    const char *folder = getenv("PATH");
    for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
        int size = (int)strcspn(folder, ":");
        if (snprintf(path, PATH_MAX, "%.*s%s%s", size, folder, size ? "/" : "", name) < PATH_MAX &&
            is_program(path, facts))
            return true;
        folder += size;
        if (!*folder)
            return false;
    }
}

static bool gains_rights(const char *path, const struct stat *facts)
{
    return (facts->st_mode & S_ISUID && facts->st_uid != getuid()) ||
           (facts->st_mode & S_ISGID && facts->st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static const char *linking_obstacle(int file)
{
    ElfW(Ehdr) header;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    if (header.e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        return "is built for another kind of processor";
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return NULL;
    }
    return "is statically linked";
}

/* It names no interpreter either, yet it preloads. */
static bool is_dynamic_loader(const char *path)
{
    return strncmp(basename(path), "ld-", 3) == 0 || strcmp(basename(path), "ld.so") == 0;
}

const char *preload_obstacle(const char *name)
{
    char path[PATH_MAX];
    struct stat facts;
    if (!find_program(name, path, &facts) || is_dynamic_loader(path))
        return NULL;
    if (gains_rights(path, &facts))
        return "runs with other rights (setuid, setgid or capabilities)";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    const char *obstacle = linking_obstacle(file);
    close(file);
    return obstacle;
}
