/* Tells the application's classes from the JDK's and from well-known frameworks'. */
#pragma once

#include "analysis/labels.h"

/* LABEL_APPLICATION, LABEL_LIBRARY or LABEL_JDK. */
enum label_kind class_label_kind(const char *class_name);
/* The length of "pkg" in "pkg.Class", or 0. */
size_t class_package_length(const char *class_name);
/* How much of the name says which library it is: "org.h2" for a framework, and the package in the JDK. */
size_t class_library_length(const char *class_name);
/* Whether all code uses it, as with strings and collections, so that naming it explains little. */
bool class_is_basic(const char *class_name);
/* Whether it is part of how the JDK runs and parks threads, which says nothing of what a thread is doing. */
bool class_is_plumbing(const char *class_name);
