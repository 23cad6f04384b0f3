/* Changes to Mbed TLS's default configuration. They change its structures, so everything that includes its
 * headers is compiled with this file. */
#define MBEDTLS_THREADING_C
#define MBEDTLS_THREADING_PTHREAD

#undef MBEDTLS_SELF_TEST
#undef MBEDTLS_DEBUG_C
#undef MBEDTLS_SSL_RENEGOTIATION
#undef MBEDTLS_PSA_CRYPTO_STORAGE_C
#undef MBEDTLS_PSA_ITS_FILE_C
