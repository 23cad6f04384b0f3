#pragma once

/* One line on the process's stderr, after "jspike: ". Never on stdout, which is the application's. */
void agent_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
