/* A Montgomery curve's keys, in batches too, and a measure of the core's cycle. */
#include "chain.h"
#include "our_curve.c"

#ifdef F_LANES
/* The peers are points of low order, which fail, but take as long as any other. */
static uint8_t secrets[4 * F_SECRET_BYTES], peers[4 * F_PUBLIC_BYTES], values[4 * F_SHARED_BYTES];
static uint32_t ok[4];

void four_keys(uint64_t count) {
  while (count--) {
    __asm__ volatile("" : : "r"(secrets), "r"(peers), "r"(values), "r"(ok) : "memory");
    f_dh_batch(values, ok, secrets, peers, 4);
  }
}
#endif

HUNDRED_CYCLES(hundred_cycles)
