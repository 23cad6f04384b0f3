/* A file that is complete or absent: it is written without a name, and named at the end. Mode 0600. */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stddef.h>

struct new_file {
    int fd;
    char folder[PATH_MAX];
    char temporary[PATH_MAX]; /* empty where the file system has unnamed files */
    char path[PATH_MAX];      /* absolute; set once the file has its name */
};

bool new_file_open(struct new_file *file, const char *folder, struct error *error);
/* Opens in the folder of `path`, for new_file_replace. */
bool new_file_open_beside(struct new_file *file, const char *path, struct error *error);
bool new_file_write(struct new_file *file, const void *bytes, size_t length, struct error *error);
/* Names it STEM + EXTENSION, or STEM-2 + EXTENSION and so on: nothing is ever overwritten. */
bool new_file_publish(struct new_file *file, const char *stem, const char *extension, struct error *error);
/* Gives it the last component of `path` as its name, in place of any file of that name. */
bool new_file_replace(struct new_file *file, const char *path, struct error *error);
/* Follows every successful open. Discards the file unless it was named. */
void new_file_close(struct new_file *file);

/* Gives the finished file at `source` a second name in `folder`, as new_file_publish chooses it. */
bool file_link_unique(const char *source, const char *folder, const char *stem, const char *extension,
                      char path[PATH_MAX], struct error *error);
/* Creates a folder and its missing parents, mode 0700. */
bool folder_create(const char *folder, struct error *error);
/* Makes text fit to be part of a file's name, in place: no separators, controls or leading dot or dash. */
void file_name_clean(char *name);
