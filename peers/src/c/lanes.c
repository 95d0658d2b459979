/* Products in lanes, and as many products of single elements. */
#include "chain.h"
#include "f.c"

/* Enough that the core always has a product whose inputs are ready. */
#define STREAMS 8

/* Zero takes as long as any element, and the compiler does not see it. */
static f_fe element;
static _Alignas(32) f_fev vector;

CHAIN(chain_of_elements, f_fe, element, f_mul(x, x, y))
CHAIN(chain_of_vectors, f_fev, vector, f_fev_mul(x, x, y))

/* Defines a workload of STREAMS independent products. Hiding each address keeps the compiler from making its own vectors. */
#define INDEPENDENT(name, type, operand, multiply)        \
  void name(uint64_t count) {                             \
    static _Alignas(32) type values[STREAMS];             \
    while (count--) {                                     \
      for (int stream = 0; stream < STREAMS; stream++) {  \
        type *x = values + stream, *y = &operand;         \
        HIDE(x);                                          \
        HIDE(y);                                          \
        multiply(x, x, y);                                \
      }                                                   \
    }                                                     \
  }

INDEPENDENT(eight_elements, f_fe, element, f_mul)
INDEPENDENT(eight_vectors, f_fev, vector, f_fev_mul)
HUNDRED_CYCLES(hundred_cycles)
