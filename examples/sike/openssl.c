/* platform.h on OpenSSL 1.1.1 or later. */
#include <stdio.h>
#include <stdlib.h>

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include "platform.h"

static void fail(const char *what) {
    fprintf(stderr, "OpenSSL could not give %s\n", what);
    ERR_print_errors_fp(stderr);
    exit(2);
}

void shake256(uint8_t *out, size_t length, const void *first, size_t first_length, const void *second,
              size_t second_length) {
    EVP_MD_CTX *context = EVP_MD_CTX_new();

    if (!context || !EVP_DigestInit_ex(context, EVP_shake256(), NULL) ||
        !EVP_DigestUpdate(context, first, first_length) || !EVP_DigestUpdate(context, second, second_length) ||
        !EVP_DigestFinalXOF(context, out, length)) {
        fail("SHAKE256");
    }
    EVP_MD_CTX_free(context);
}

void random_bytes(void *out, size_t length) {
    if (RAND_bytes(out, (int)length) != 1) fail("random bytes");
}
