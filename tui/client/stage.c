#include "client/stage.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/map.h"
#include "client/embedded.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

struct staging {
    struct embedded_file content;
    char name[64];
    bool executable;
    const char *root;
};

struct stage_place stage_place_here(bool lasting)
{
    return (struct stage_place){ .root = "", .home = getenv("HOME"), .lasting = lasting };
}

bool stage_named(const char *path)
{
    return fnmatch("libjspike-????????????????.so", basename(path), 0) == 0;
}

/* These return NULL, or why they failed. */

static const char *write_file(const struct staging *staging, int folder)
{
    struct stat status;
    if (fstatat(folder, staging->name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size == staging->content.length)
        return NULL;

    char temporary[sizeof staging->name + 16];
    snprintf(temporary, sizeof temporary, "%s.%d", staging->name, getpid());
    unlinkat(folder, temporary, 0);
    int fd = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return strerror(errno);
    errno = ENOSPC; /* what a short write means */
    bool done =
        write(fd, staging->content.bytes, staging->content.length) == (ssize_t)staging->content.length &&
        fchmod(fd, 0444) == 0 && renameat(folder, temporary, folder, staging->name) == 0;
    const char *problem = done ? NULL : strerror(errno);
    if (!done)
        unlinkat(folder, temporary, 0);
    close(fd);
    return problem;
}

static const char *stage_in(const struct staging *staging, const char *parent, char path[PATH_MAX])
{
    /* -agentpath ends its path at the first '=', and option variables are split at spaces. */
    if (parent[0] != '/' || strpbrk(parent, "= \t\n'\""))
        return "not an absolute path free of spaces, quotes and =";
    char own[PATH_MAX];
    snprintf(own, sizeof own, "%s%s", staging->root, parent);
    struct statvfs mount;
    if (statvfs(own, &mount) != 0)
        return strerror(errno);
    if (staging->executable && mount.f_flag & ST_NOEXEC)
        return "mounted noexec";

    snprintf(own, sizeof own, "%s%s/.jspike-%u", staging->root, parent, geteuid());
    bool created = mkdir(own, 0700) == 0;
    if (!created && errno != EEXIST)
        return strerror(errno);
    int folder = open(own, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    const char *problem = "its .jspike folder is not ours alone";
    if (folder < 0)
        return problem;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH))) {
        if (created)
            fchmod(folder, 0755); /* a JVM of another user may be given this path */
        problem = write_file(staging, folder);
    }
    close(folder);
    snprintf(path, PATH_MAX, "%s/%s", own + strlen(staging->root), staging->name);
    return problem;
}

bool stage(enum staged_file file, struct stage_place place, char path[PATH_MAX], struct error *error)
{
    bool agent = file == STAGED_AGENT;
    struct staging staging = { .content = agent ? embedded_agent() : embedded_demo_jar(),
                               .executable = agent,
                               .root = place.root };
    snprintf(staging.name, sizeof staging.name,
             agent ? "libjspike-%016" PRIx64 ".so" : "demo-%016" PRIx64 ".jar",
             hash_bytes(staging.content.bytes, staging.content.length));

    const char *parents[] = {
        place.lasting && geteuid() == 0 ? "/var/cache" : NULL,
        place.lasting ? place.home : NULL,
        "/tmp",
        "/var/tmp",
        "/dev/shm",
        place.lasting ? NULL : place.home,
    };
    size_t count = COUNT_OF(parents);
    const char *chosen = getenv("JSPIKE_STAGING_DIR");
    if (chosen && chosen[0]) {
        parents[0] = chosen;
        count = 1;
    }

    struct buffer problems = { 0 };
    bool done = false;
    for (size_t i = 0; i < count && !done; i++) {
        if (!parents[i])
            continue;
        const char *problem = stage_in(&staging, parents[i], path);
        done = !problem;
        if (problem)
            buffer_printf(&problems, "%s%s: %s", problems.length ? ", " : "", parents[i], problem);
    }
    if (!done)
        error_set(error, "found no folder for the %s (%s); name one in JSPIKE_STAGING_DIR",
                  agent ? "agent" : "demo", buffer_text(&problems));
    buffer_release(&problems);
    return done;
}
