/* The token that lets a client in, and the fingerprint by which it knows an agent. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#define TOKEN_MAX_LENGTH 256
#define TOKEN_SIZE (TOKEN_MAX_LENGTH + 1)
#define FINGERPRINT_SIZE 65 /* SHA-256 in lower-case hexadecimal */

/* Ignores a byte order mark and surrounding white space. Messages name `source`, and never quote the text. */
bool token_parse(const char *text, size_t length, const char *source, char token[TOKEN_SIZE],
                 struct error *error);
bool token_read_file(const char *path, char token[TOKEN_SIZE], struct error *error);
bool token_generate(char token[TOKEN_SIZE], struct error *error);

/* Strong random bytes, in the form that Mbed TLS takes as a callback: 0 is success, `unused` may be NULL. */
int credentials_random(void *unused, unsigned char *bytes, size_t length);

bool fingerprint_of(const uint8_t *der, size_t length, char fingerprint[FINGERPRINT_SIZE]);
/* Also takes upper case, colons, and a label such as "SHA256:" or OpenSSL's "sha256 Fingerprint=". */
bool fingerprint_parse(const char *text, char fingerprint[FINGERPRINT_SIZE], struct error *error);
