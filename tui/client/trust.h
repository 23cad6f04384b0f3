/* Whether a certificate that a server showed is the one meant. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* It must be in the PEM or DER file itself, or be signed for `host` by one that is. */
bool trust_by_authority(const struct buffer *der, const char *host, const char *path, struct error *error);

/* By an earlier answer, or else by a question on the terminal, whose yes is remembered. */
bool trust_by_asking(const char *address, const char *fingerprint, struct error *error);
