/* What the agent has to say: problems on stderr, and the rest in its log file. Never anything on stdout,
 * which is the application's. Any thread. */
#pragma once

#include "base/json.h"

/* One line on stderr, after "jspike: ", and in the file if there is one. */
void agent_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* One line in the file, which is made for it if need be. */
void log_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* One line in the file, if there is one. */
void log_detail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Lines wait for the first call of this. With a folder, the file is made at once. With "", it is made in
 * ~/.jspike/log by the first note. Where it cannot be, notes go to stderr unless `quiet`. */
void log_configure(const char *folder, const char *session_name, bool quiet);
/* Adds "logFile" to the status, once there is one. */
void log_describe(json_object *status);
