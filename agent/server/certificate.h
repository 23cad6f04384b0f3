/* A new key and a self-signed certificate, which never leave memory. */
#pragma once

#include "base/credentials.h"

struct certificate {
    uint8_t der[1024];
    size_t der_length;
    uint8_t key[256]; /* DER */
    size_t key_length;
    char fingerprint[FINGERPRINT_SIZE];
};

bool certificate_generate(struct certificate *certificate, struct error *error);
