#include "base/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SAME_NAMES = 100000 };

static bool cannot_write(const char *folder, struct error *error)
{
    return fail(error, "cannot write in %s: %s; choose another folder", folder, strerror(errno));
}

static bool join(char path[PATH_MAX], const char *folder, const char *name, const char *suffix)
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/%s%s", strcmp(folder, "/") ? folder : "", name, suffix) < PATH_MAX;
}

bool new_file_open(struct new_file *file, const char *folder, struct error *error)
{
    file->temporary[0] = file->path[0] = 0;
    file->fd = -1;
    if (!realpath(folder, file->folder))
        return cannot_write(folder, error);
    file->fd = open(file->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    /* NFS and some overlay file systems have no unnamed files. */
    if (file->fd < 0 && errno == EOPNOTSUPP && join(file->temporary, file->folder, ".jspike-XXXXXX", ""))
        file->fd = mkostemp(file->temporary, O_CLOEXEC);
    return file->fd >= 0 || cannot_write(folder, error);
}

bool new_file_open_beside(struct new_file *file, const char *path, struct error *error)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    return new_file_open(file, dirname(copy), error);
}

bool new_file_write(struct new_file *file, const void *bytes, size_t length, struct error *error)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(file->fd, (const char *)bytes + done, length - done);
        if (written < 0 && errno != EINTR)
            return cannot_write(file->folder, error);
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool file_link_unique(const char *source, const char *folder, const char *stem, const char *extension,
                      char path[PATH_MAX], struct error *error)
{
    for (int attempt = 1; attempt <= MAX_SAME_NAMES; attempt++) {
        char suffix[NAME_MAX];
        if (attempt == 1)
            snprintf(suffix, sizeof suffix, "%s", extension);
        else
            snprintf(suffix, sizeof suffix, "-%d%s", attempt, extension);
        if (!join(path, folder, stem, suffix))
            break;
        if (linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
            return true;
        /* FAT and some network file systems have no hard links. */
        if (errno == EPERM && renameat2(AT_FDCWD, source, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
            return true;
        if (errno != EEXIST)
            break;
    }
    path[0] = 0;
    return cannot_write(folder, error);
}

bool new_file_publish(struct new_file *file, const char *stem, const char *extension, struct error *error)
{
    char unnamed[32];
    snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", file->fd);
    const char *source = file->temporary[0] ? file->temporary : unnamed;
    return file_link_unique(source, file->folder, stem, extension, file->path, error);
}

bool new_file_replace(struct new_file *file, const char *path, struct error *error)
{
    const char *slash = strrchr(path, '/');
    char target[PATH_MAX];
    if (!join(target, file->folder, slash ? slash + 1 : path, ""))
        return cannot_write(file->folder, error);
    if (!new_file_publish(file, ".jspike", ".new", error))
        return false;
    if (rename(file->path, target) != 0) {
        error_set(error, "cannot write %s: %s; choose another name", path, strerror(errno));
        unlink(file->path);
        return false;
    }
    memcpy(file->path, target, sizeof target);
    return true;
}

void new_file_close(struct new_file *file)
{
    close(file->fd);
    file->fd = -1;
    if (file->temporary[0])
        unlink(file->temporary);
}

bool folder_create(const char *folder, struct error *error)
{
    char path[PATH_MAX];
    if (!join(path, folder, "", ""))
        return cannot_write(folder, error);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (access(path, F_OK) != 0 && mkdir(path, 0700) != 0 && errno != EEXIST)
            return cannot_write(folder, error);
        *slash = '/';
    }
    return true;
}

void file_name_clean(char *name)
{
    for (char *at = name; *at; at++)
        if ((unsigned char)*at <= ' ' || *at == 0x7f || strchr(at == name ? "/\\:.-" : "/\\:", *at))
            *at = '_';
}
