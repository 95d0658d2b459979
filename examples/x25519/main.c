/*
 * X25519 on the command line.
 *
 *   limbsmith curve x25519 --target native
 *   cc -O2 -I x25519 main.c x25519/x25519*.[cS] -o agree
 *   openssl rand -hex 32 > secret
 *   ./agree < secret         prints your public key
 *   ./agree PEER < secret    prints the value that you share with the owner of the public key PEER
 *
 * A shared value is not yet a key: hash it, with both public keys, before use.
 */
#include <stdio.h>
#include <string.h>

#include "x25519.h"

/* Returns 1 if text is exactly n bytes in hexadecimal. */
static int read_hex(uint8_t *bytes, size_t n, const char *text) {
    if (strlen(text) != 2 * n || strspn(text, "0123456789abcdefABCDEF") != 2 * n) {
        return 0;
    }
    for (size_t i = 0; i < n; i++) {
        sscanf(text + 2 * i, "%2hhx", &bytes[i]);
    }
    return 1;
}

static int fail(const char *reason) {
    fprintf(stderr, "%s\n", reason);
    return 1;
}

int main(int argc, char **argv) {
    uint8_t secret[X25519_SECRET_BYTES], peer[X25519_PUBLIC_BYTES], result[X25519_SHARED_BYTES];
    char line[100];

    if (scanf("%99s", line) != 1 || !read_hex(secret, sizeof secret, line)) {
        return fail("give a secret of 64 hexadecimal digits on standard input");
    }
    if (argc > 1 && !read_hex(peer, sizeof peer, argv[1])) {
        return fail("a public key has 64 hexadecimal digits");
    }
    if (!(argc > 1 ? x25519_dh(result, secret, peer, sizeof peer) : x25519_public_key(result, secret))) {
        return fail("the peer's key has a small order, so anyone would know the shared value");
    }
    for (size_t i = 0; i < sizeof result; i++) {
        printf("%02x", result[i]);
    }
    putchar('\n');
    return 0;
}
