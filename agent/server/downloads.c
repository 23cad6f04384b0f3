#include "server/downloads.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REMEMBERED_FILES = 256 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct offer {
    char *path;
    dev_t device;
    ino_t inode;
} offers[REMEMBERED_FILES];
static size_t offer_count;

void downloads_offer(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return;
    pthread_mutex_lock(&lock);
    struct offer *offer = &offers[offer_count++ % REMEMBERED_FILES];
    free(offer->path);
    *offer = (struct offer){ strdup(path), status.st_dev, status.st_ino };
    pthread_mutex_unlock(&lock);
}

/* Another file may have taken its name since. */
static int open_offer(const struct offer *offer, off_t *size)
{
    struct stat status;
    int fd = open(offer->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return -1;
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_dev == offer->device &&
        status.st_ino == offer->inode) {
        *size = status.st_size;
        return fd;
    }
    close(fd);
    return -1;
}

int downloads_open(const char *name, off_t *size, struct error *error)
{
    int fd = -1;
    pthread_mutex_lock(&lock);
    for (const struct offer *offer = offers; fd < 0 && offer < offers + REMEMBERED_FILES; offer++)
        if (offer->path && strcmp(basename(offer->path), name) == 0)
            fd = open_offer(offer, size);
    pthread_mutex_unlock(&lock);
    if (fd < 0)
        error_set(error,
                  "this agent wrote no file of that name, or it is gone; give the last part of the path "
                  "that a capture command answered");
    return fd;
}
