#include "client/trust.h"

#include "base/credentials.h"
#include "base/new_file.h"

#include <errno.h>
#include <mbedtls/x509_crt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KNOWN_AGENTS "known_agents"

static bool is_among(const struct buffer *der, const mbedtls_x509_crt *list)
{
    for (; list; list = list->next)
        if (list->raw.len == der->length && memcmp(list->raw.p, der->data, der->length) == 0)
            return true;
    return false;
}

static bool verify(const struct buffer *der, const char *host, mbedtls_x509_crt *authorities,
                   const char *path, struct error *error)
{
    mbedtls_x509_crt certificate;
    mbedtls_x509_crt_init(&certificate);
    uint32_t faults = MBEDTLS_X509_BADCERT_OTHER;
    bool good = mbedtls_x509_crt_parse_der(&certificate, der->data, der->length) == 0 &&
                mbedtls_x509_crt_verify(&certificate, authorities, NULL, host, &faults, NULL, NULL) == 0;
    mbedtls_x509_crt_free(&certificate);
    if (good)
        return true;
    char reason[256] = "";
    mbedtls_x509_crt_verify_info(reason, sizeof(reason), "", faults);
    return fail(error,
                "%s does not vouch for the certificate of %s (%.*s); check the file, or use --fingerprint",
                path, host, (int)strcspn(reason, "\n"), reason);
}

bool trust_by_authority(const struct buffer *der, const char *host, const char *path, struct error *error)
{
    if (access(path, R_OK) != 0)
        return fail(error, "cannot read %s: %s; check the path after --cacert", path, strerror(errno));
    mbedtls_x509_crt authorities;
    mbedtls_x509_crt_init(&authorities);
    bool trusted = mbedtls_x509_crt_parse_file(&authorities, path) >= 0
                       ? is_among(der, &authorities) || verify(der, host, &authorities, path, error)
                       : fail(error, "%s holds no certificate; give --cacert a PEM or DER file", path);
    mbedtls_x509_crt_free(&authorities);
    return trusted;
}

/* Both are empty if there is no home. */
static void locate_answers(char folder[PATH_MAX], char path[PATH_MAX])
{
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    folder[0] = path[0] = '\0';
    if (config && *config)
        snprintf(folder, PATH_MAX, "%s/jspike", config);
    else if (home && *home)
        snprintf(folder, PATH_MAX, "%s/.config/jspike", home);
    if (folder[0])
        snprintf(path, PATH_MAX, "%s/" KNOWN_AGENTS, folder);
}

enum acquaintance { UNKNOWN, KNOWN, CHANGED };

static enum acquaintance look_up(const char *path, const char *address, const char *fingerprint)
{
    enum acquaintance result = UNKNOWN;
    FILE *file = fopen(path, "re");
    if (!file)
        return result;
    char line[512], known_address[300], known_fingerprint[FINGERPRINT_SIZE];
    while (result != KNOWN && fgets(line, sizeof(line), file))
        if (sscanf(line, "%299s %64s", known_address, known_fingerprint) == 2 &&
            strcasecmp(known_address, address) == 0)
            result = strcasecmp(known_fingerprint, fingerprint) == 0 ? KNOWN : CHANGED;
    fclose(file);
    return result;
}

static bool remember(const char *folder, const char *path, const char *address, const char *fingerprint)
{
    struct error ignored;
    FILE *file = folder[0] && folder_create(folder, &ignored) ? fopen(path, "ae") : NULL;
    if (!file)
        return false;
    fprintf(file, "%s %s\n", address, fingerprint);
    return fclose(file) == 0;
}

static bool user_agrees(FILE *terminal, const char *address, const char *fingerprint, bool changed)
{
    dprintf(fileno(terminal),
            "%s %s.\nIts SHA-256 fingerprint is %s.\n`jspike token PID` on that host prints the true one.\n"
            "Connect (yes/no/[fingerprint])? ",
            address,
            changed ? "shows ANOTHER certificate than before: its JVM was restarted, or someone is in between"
                    : "shows a certificate that is not known yet",
            fingerprint);
    char line[256], word[8] = "", typed[FINGERPRINT_SIZE];
    struct error ignored;
    if (!fgets(line, sizeof(line), terminal))
        return false;
    if (fingerprint_parse(line, typed, &ignored))
        return strcmp(typed, fingerprint) == 0;
    sscanf(line, "%7s", word);
    return strcasecmp(word, "yes") == 0 || strcasecmp(word, "y") == 0;
}

bool trust_by_asking(const char *address, const char *fingerprint, struct error *error)
{
    char folder[PATH_MAX], path[PATH_MAX];
    locate_answers(folder, path);
    enum acquaintance acquaintance = look_up(path, address, fingerprint);
    if (acquaintance == KNOWN)
        return true;

    /* A script has a controlling terminal too, but nobody watches it unless it is the script's input. */
    FILE *terminal = isatty(STDIN_FILENO) ? fopen("/dev/tty", "r+e") : NULL;
    if (!terminal)
        return fail(
            error,
            "the certificate of %s %s (SHA-256 %s); compare it with `jspike token PID` on that host, and "
            "pass it with --fingerprint",
            address, acquaintance == CHANGED ? "has changed" : "is not known", fingerprint);
    bool agreed = user_agrees(terminal, address, fingerprint, acquaintance == CHANGED);
    if (agreed && !remember(folder, path, address, fingerprint))
        dprintf(fileno(terminal),
                "The answer cannot be saved in ~/.config/jspike, so it holds for this run only.\n");
    fclose(terminal);
    return agreed || fail(error, "the certificate of %s was not accepted, so nothing was sent", address);
}
