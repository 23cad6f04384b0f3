#include "base/endpoint_file.h"

#include "base/json.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME "jspike-endpoint"
#define LINK_TARGET "/memfd:" NAME " (deleted)"

#define READ_TEXT(field, json, key) snprintf(field, sizeof(field), "%s", json_get_text(json, key))

static json_object *to_json(const struct endpoint_file *file)
{
    json_object *json = json_object_new_object();
    json_put_int(json, "pid", file->pid);
    json_put_text(json, "version", file->version);
    if (file->error.text[0])
        json_put_text(json, "error", file->error.text);
    if (file->port) {
        json_put_text(json, "address", file->address);
        json_put_int(json, "port", file->port);
        json_put_text(json, "token", file->token);
        json_put_text(json, "fingerprint", file->fingerprint);
    }
    return json;
}

static void from_json(json_object *json, struct endpoint_file *file)
{
    file->pid = (int)json_get_int(json, "pid");
    file->port = (int)json_get_int(json, "port");
    READ_TEXT(file->version, json, "version");
    READ_TEXT(file->error.text, json, "error");
    READ_TEXT(file->address, json, "address");
    READ_TEXT(file->token, json, "token");
    READ_TEXT(file->fingerprint, json, "fingerprint");
}

int endpoint_file_publish(const struct endpoint_file *file, struct error *error)
{
    json_object *json = to_json(file);
    int fd = memfd_create(NAME, MFD_CLOEXEC);
    if (fd < 0 || fchmod(fd, 0600) != 0 || dprintf(fd, "%s\n", json_text(json)) < 0) {
        error_set(error, "cannot create the file that tells clients the port: %s; allow memfd_create",
                  strerror(errno));
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    json_object_put(json);
    return fd;
}

/* A file that is still being written reads as an agent that is starting. */
static bool read_entry(DIR *descriptors, const char *name, struct endpoint_file *file)
{
    char text[4096];
    ssize_t length = readlinkat(dirfd(descriptors), name, text, sizeof(text));
    if (length != (ssize_t)strlen(LINK_TARGET) || memcmp(text, LINK_TARGET, length) != 0)
        return false;
    int fd = openat(dirfd(descriptors), name, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return false;
    length = pread(fd, text, sizeof(text), 0);
    close(fd);

    struct error ignored;
    json_object *json = length > 0 ? json_parse(text, length, &ignored) : NULL;
    from_json(json, file);
    json_object_put(json);
    return true;
}

bool endpoint_file_read(pid_t pid, struct endpoint_file *file, bool *found, struct error *error)
{
    char path[32];
    snprintf(path, sizeof(path), "/proc/%d/fd", pid);
    *found = false;
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return errno == ENOENT || errno == ESRCH ||
               fail(error, "cannot look at process %d: %s; run jspike as its user or as root", pid,
                    strerror(errno));
    for (struct dirent *entry; !*found && (entry = readdir(descriptors));)
        *found = read_entry(descriptors, entry->d_name, file);
    closedir(descriptors);
    return true;
}
