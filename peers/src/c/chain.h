/* The loops that time generated code. */
#include <stdint.h>

/* After this, the compiler knows nothing of the variable's value. */
#define HIDE(variable) __asm__ volatile("" : "+r"(variable))

/* Defines a workload that repeats `step`, which replaces *x and may read *y. Both start at `operand`.
 * x may stay in registers. y is hidden on each pass, so no work on it can leave the loop. */
#define CHAIN(name, type, operand, step)                  \
  void name(uint64_t count) {                             \
    const type *start = &operand;                         \
    HIDE(start);                                          \
    type value = *start, *x = &value;                     \
    for (uint64_t pass = 0; pass < count; pass++) {       \
      const type *y = &operand;                           \
      HIDE(y);                                            \
      step;                                               \
    }                                                     \
    type result = value;                                  \
    __asm__ volatile("" : : "r"(&result) : "memory");     \
  }

#define TEN_TIMES(step) step step step step step step step step step step

/* Defines a workload of 100 dependent additions, which take 100 core cycles. */
#define HUNDRED_CYCLES(name)                              \
  void name(uint64_t count) {                             \
    uint64_t sum = 1;                                     \
    while (count--) {                                     \
      TEN_TIMES(TEN_TIMES(sum += sum; HIDE(sum);))        \
    }                                                     \
  }
