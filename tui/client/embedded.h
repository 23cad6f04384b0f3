/* The files that jspike carries inside itself, so that copying one file installs it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct embedded_file {
    const uint8_t *bytes;
    size_t length;
};

struct embedded_file embedded_agent(void);    /* libjspike.so */
struct embedded_file embedded_demo_jar(void); /* its manifest names the main class */
