#include "base/credentials.h"

#include "base/byte_order_mark.h"

#include <errno.h>
#include <mbedtls/sha256.h>
#include <psa/crypto.h>
#include <stdio.h>
#include <string.h>

#define WHITE_SPACE " \t\r\n"

enum { SHA256_BYTES = 32, RANDOM_TOKEN_BYTES = 24, TOKEN_FILE_MAX_BYTES = 4096 };

static void write_hex(const uint8_t *bytes, size_t length, char *text)
{
    for (size_t i = 0; i < length; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
}

static bool is_white(char c)
{
    return c && strchr(WHITE_SPACE, c);
}

bool token_parse(const char *text, size_t length, const char *source, char token[TOKEN_SIZE],
                 struct error *error)
{
    const char *end = text + length;
    text += byte_order_mark_length(text, length);
    while (text < end && is_white(*text))
        text++;
    while (text < end && is_white(end[-1]))
        end--;

    if (text == end)
        return fail(error, "%s holds no token; put one there", source);
    for (const char *at = text; at < end; at++) {
        if (is_white(*at))
            return fail(error, "%s holds more than one word; it must hold the token alone", source);
        if (*at < '!' || *at > '~')
            return fail(error, "%s is not plain ASCII (is it UTF-16?); save the token as ASCII or UTF-8",
                        source);
    }
    if (end - text > TOKEN_MAX_LENGTH)
        return fail(error, "the token in %s is too long; use at most %d characters", source,
                    TOKEN_MAX_LENGTH);
    snprintf(token, TOKEN_SIZE, "%.*s", (int)(end - text), text);
    return true;
}

bool token_read_file(const char *path, char token[TOKEN_SIZE], struct error *error)
{
    char text[TOKEN_FILE_MAX_BYTES + 1];
    FILE *file = fopen(path, "re");
    size_t length = file ? fread(text, 1, sizeof(text), file) : 0;
    bool readable = file && !ferror(file);
    if (!readable)
        error_set(error, "cannot read the token file %s: %s; check its path and mode", path, strerror(errno));
    if (file)
        fclose(file);
    if (length > TOKEN_FILE_MAX_BYTES)
        return fail(error, "%s is too large for a token file; it must hold the token alone", path);
    return readable && token_parse(text, length, path, token, error);
}

int credentials_random(void *unused, unsigned char *bytes, size_t length)
{
    (void)unused;
    psa_status_t status = psa_crypto_init();
    return status == PSA_SUCCESS ? psa_generate_random(bytes, length) : status;
}

bool token_generate(char token[TOKEN_SIZE], struct error *error)
{
    uint8_t bytes[RANDOM_TOKEN_BYTES];
    if (credentials_random(NULL, bytes, sizeof(bytes)) != 0)
        return fail(error, "the system gives no random numbers for a token; allow the getrandom system call");
    write_hex(bytes, sizeof(bytes), token);
    return true;
}

bool fingerprint_of(const uint8_t *der, size_t length, char fingerprint[FINGERPRINT_SIZE])
{
    uint8_t hash[SHA256_BYTES];
    if (mbedtls_sha256(der, length, hash, 0) != 0)
        return false;
    write_hex(hash, sizeof(hash), fingerprint);
    return true;
}

bool fingerprint_parse(const char *text, char fingerprint[FINGERPRINT_SIZE], struct error *error)
{
    const char *at = text + strspn(text, WHITE_SPACE);
    if (strncasecmp(at, "sha256", 6) == 0)
        at = strchr(at, '=') ? strchr(at, '=') + 1 : at + 6;

    size_t length = 0;
    for (; *at; at++) {
        if (*at == ':' || is_white(*at))
            continue;
        if (length == FINGERPRINT_SIZE - 1 || !strchr("0123456789abcdefABCDEF", *at))
            break;
        fingerprint[length++] = (char)(*at | 0x20); /* lower case; digits have that bit already */
    }
    fingerprint[length] = '\0';
    if (*at || length != FINGERPRINT_SIZE - 1)
        return fail(error,
                    "a fingerprint is 64 hexadecimal digits; `jspike token PID` prints it on the JVM's host");
    return true;
}
