/* A Montgomery ladder over the field whose symbols FIELD(name) gives. Included once for each field. */

/* (x : z) = scalar times the point at u, with Curve25519's constant. Each bit costs 5 products and 4 squares. */
__attribute__((noinline)) static void FIELD(multiply)(FIELD(fe) *x, FIELD(fe) *z, const FIELD(fe) *u) {
  const uint64_t *bits = scalar;
  HIDE(bits);
  FIELD(fe) x2, z2, x3 = *u, z3, a, b, c, d;
  FIELD(from_u32)(&x2, 1);
  FIELD(from_u32)(&z2, 0);
  FIELD(from_u32)(&z3, 1);
  uint32_t swapped = 0;
  for (int i = 255; i >= 0; i--) {
    uint32_t bit = bits[i / 64] >> i % 64 & 1;
    FIELD(cswap)(&x2, &x3, bit ^ swapped);
    FIELD(cswap)(&z2, &z3, bit ^ swapped);
    swapped = bit;

    FIELD(add)(&a, &x2, &z2);
    FIELD(sub)(&b, &x2, &z2);
    FIELD(add)(&c, &x3, &z3);
    FIELD(sub)(&d, &x3, &z3);

    /* The sum of the two points. */
    FIELD(mul)(&d, &d, &a);
    FIELD(mul)(&c, &c, &b);
    FIELD(add)(&x3, &d, &c);
    FIELD(sub)(&z3, &d, &c);
    FIELD(sqr)(&x3, &x3);
    FIELD(sqr)(&z3, &z3);
    FIELD(mul)(&z3, &z3, u);

    /* The double of the first. */
    FIELD(sqr)(&a, &a);
    FIELD(sqr)(&b, &b);
    FIELD(mul)(&x2, &a, &b);
    FIELD(sub)(&b, &a, &b);
    FIELD(mul_u32)(&z2, &b, 121665);
    FIELD(add)(&z2, &z2, &a);
    FIELD(mul)(&z2, &z2, &b);
  }
  FIELD(cswap)(&x2, &x3, swapped);
  FIELD(cswap)(&z2, &z3, swapped);
  *x = x2;
  *z = z2;
}

/* Each ladder starts from the last one's x, so its operands are of full size. */
static FIELD(fe) FIELD(last_x), FIELD(last_z);

void FIELD(ladders)(uint64_t count) {
  while (count--) FIELD(multiply)(&FIELD(last_x), &FIELD(last_z), &FIELD(last_x));
}

/* Starts afresh, and returns the coordinates after a few ladders, in hex. */
const char *FIELD(result)(void) {
  static char text[4 * F_BYTES + 1];
  uint8_t x[8 * LIMBS], z[8 * LIMBS];
  check_gmp();
  FIELD(from_u32)(&FIELD(last_x), 9);
  FIELD(ladders)(3);
  FIELD(to_bytes)(x, &FIELD(last_x));
  FIELD(to_bytes)(z, &FIELD(last_z));
  for (int i = 0; i < F_BYTES; i++) snprintf(text + 4 * i, 5, "%02x%02x", x[i], z[i]);
  return text;
}

#undef FIELD
