#include "server/certificate.h"

#include <mbedtls/x509_crt.h>
#include <netinet/in.h>
#include <string.h>

/* Mbed TLS writes DER at the end of its buffer. Takes and returns its status, a length or a negative code. */
static int move_to_front(uint8_t *buffer, size_t size, int status, size_t *length)
{
    if (status < 0)
        return status;
    *length = status;
    memmove(buffer, buffer + size - status, status);
    return 0;
}

static int generate_key(mbedtls_pk_context *key, struct certificate *certificate)
{
    int status = mbedtls_pk_setup(key, mbedtls_pk_info_from_type(MBEDTLS_PK_ECKEY));
    if (status == 0)
        status = mbedtls_ecp_gen_key(MBEDTLS_ECP_DP_SECP256R1, mbedtls_pk_ec(*key), credentials_random, NULL);
    if (status == 0)
        status = mbedtls_pk_write_key_der(key, certificate->key, sizeof(certificate->key));
    return move_to_front(certificate->key, sizeof(certificate->key), status, &certificate->key_length);
}

/* With these, a client that is given the certificate as its authority can verify the name too. */
static int set_names(mbedtls_x509write_cert *writer)
{
    unsigned char host[] = "localhost";
    unsigned char ipv4[] = { 127, 0, 0, 1 };
    struct in6_addr ipv6 = IN6ADDR_LOOPBACK_INIT;
    mbedtls_x509_san_list names[] = {
        { { MBEDTLS_X509_SAN_DNS_NAME, .san.unstructured_name = { .p = host, .len = sizeof(host) - 1 } },
          &names[1] },
        { { MBEDTLS_X509_SAN_IP_ADDRESS, .san.unstructured_name = { .p = ipv4, .len = sizeof(ipv4) } },
          &names[2] },
        { { MBEDTLS_X509_SAN_IP_ADDRESS,
            .san.unstructured_name = { .p = ipv6.s6_addr, .len = sizeof(ipv6) } },
          NULL },
    };
    int status = mbedtls_x509write_crt_set_subject_name(writer, "CN=localhost,O=jspike");
    if (status == 0)
        status = mbedtls_x509write_crt_set_issuer_name(writer, "CN=localhost,O=jspike");
    return status ? status : mbedtls_x509write_crt_set_subject_alternative_name(writer, names);
}

static int sign(mbedtls_pk_context *key, struct certificate *certificate)
{
    mbedtls_x509write_cert writer;
    mbedtls_x509write_crt_init(&writer);
    mbedtls_x509write_crt_set_subject_key(&writer, key);
    mbedtls_x509write_crt_set_issuer_key(&writer, key);
    mbedtls_x509write_crt_set_md_alg(&writer, MBEDTLS_MD_SHA256);

    uint8_t serial[16] = { 1 }; /* the first byte keeps it positive and minimal */
    int status = credentials_random(NULL, serial + 1, sizeof(serial) - 1);
    if (status == 0)
        status = mbedtls_x509write_crt_set_serial_raw(&writer, serial, sizeof(serial));
    /* The key dies with the process, so dates would only turn a wrong clock into a failure. */
    if (status == 0)
        status = mbedtls_x509write_crt_set_validity(&writer, "20000101000000", "99991231235959");
    if (status == 0)
        status = set_names(&writer);
    if (status == 0)
        status = mbedtls_x509write_crt_der(&writer, certificate->der, sizeof(certificate->der),
                                           credentials_random, NULL);
    mbedtls_x509write_crt_free(&writer);
    return move_to_front(certificate->der, sizeof(certificate->der), status, &certificate->der_length);
}

bool certificate_generate(struct certificate *certificate, struct error *error)
{
    mbedtls_pk_context key;
    mbedtls_pk_init(&key);
    int status = generate_key(&key, certificate);
    if (status == 0)
        status = sign(&key, certificate);
    mbedtls_pk_free(&key);
    if (status != 0 || !fingerprint_of(certificate->der, certificate->der_length, certificate->fingerprint))
        return fail(error, "cannot make a TLS certificate (Mbed TLS error -0x%04x)", -status);
    return true;
}
