/* The workloads of a field's slices and lanes. A pass replaces each of 1024 elements. */
#include "f.c"

enum { LENGTH = 1024, ROWS = LENGTH / F_LANES };

static _Alignas(64) f_fe a[LENGTH], b[LENGTH];
static _Alignas(64) f_fev u[ROWS], v[ROWS];

void prepare(uint64_t seed) {
  for (size_t i = 0; i < LENGTH; i++) {
    f_from_u32(a + i, (uint32_t)(seed + 167 * i));
    f_sqr(b + i, a + i);
  }
  for (size_t i = 0; i < ROWS; i++) {
    f_fev_load(u + i, a + F_LANES * i);
    f_fev_load(v + i, b + F_LANES * i);
  }
}

#define PASSES(name, step)                                        \
  void name(uint64_t count) {                                     \
    while (count--) {                                             \
      step;                                                       \
      __asm__ volatile("" : : "r"(a), "r"(u), "r"(v) : "memory"); \
    }                                                             \
  }

PASSES(slice_mul, f_slice_mul(a, a, b, LENGTH))
PASSES(slice_add, f_slice_add(a, a, b, LENGTH))
PASSES(lane_mul, for (size_t i = 0; i < ROWS; i++) f_fev_mul(u + i, u + i, v + i))
PASSES(lane_add, for (size_t i = 0; i < ROWS; i++) f_fev_add(u + i, u + i, v + i))
