/* The workloads of a generated curve. */
#include <stdlib.h>

#include "f.c"

static uint8_t secret[F_SECRET_BYTES], peer[F_PUBLIC_BYTES], shared[F_SHARED_BYTES];

/* The compiler must assume that the keys change between calls, and that the results are read. */
#define REPEAT(name, call)                                                     \
  void name(uint64_t count) {                                                  \
    while (count--) {                                                          \
      __asm__ volatile("" : : "r"(secret), "r"(peer), "r"(shared) : "memory"); \
      if (!call) abort();                                                      \
    }                                                                          \
  }

REPEAT(public_key, f_public_key(peer, secret))
REPEAT(dh, f_dh(shared, secret, peer, sizeof peer))

/* Both end bytes stay zero, which keeps the secret below the order in either byte order. */
void prepare(uint64_t seed) {
  for (size_t i = 1; i + 1 < sizeof secret; i++) secret[i] = (uint8_t)(seed + 167 * i);
  public_key(1);
}
