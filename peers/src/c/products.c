/* Products in a generated field, and a measure of the core's cycle. */
#include "chain.h"
#include "f.c"

/* Zero takes as long as any element, and the compiler does not see it. */
static f_fe operand;

CHAIN(mul, f_fe, operand, f_mul(x, x, y))
CHAIN(sqr, f_fe, operand, f_sqr(x, x))
HUNDRED_CYCLES(hundred_cycles)
