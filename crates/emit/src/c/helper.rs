//! The word operations that C has no operator for, as small static functions.

use super::unit::Unit;

/// Each is for words of the given width. One comes after those that it calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Hide(u32),
    Scalar(u32),
    Fence(u32),
    Mask(u32),
    NonZero(u32),
    AddCarry(u32),
    SubBorrow(u32),
    AddLast(u32),
    SubLast(u32),
    MulWide(u32),
    MulSigned(u32),
    /// From the first width to the second.
    Extend(u32, u32),
    Copy(u32),
    Wipe(u32),
    Reveal(u32),
    /// For so many parts.
    HashParts(u32),
    ClearRegisters,
}

const HIDE: &str = "\
/* Returns x, and hides it from the optimiser, which could otherwise turn a mask into a branch. */
static inline $word $name($word x) {
#if defined(__GNUC__) && __SIZEOF_POINTER__ * 8 >= $bits
    __asm__(\"\" : \"+r\"(x));
    return x;
#else
    volatile $word hidden = x;
    return hidden;
#endif
}
";

const HIDE_64: &str = "\
/* Returns x, and hides it from the optimiser, which could otherwise turn a mask into a branch. */
static inline $word $name($word x) {
#if defined(__GNUC__) && __SIZEOF_POINTER__ >= 8
    __asm__(\"\" : \"+r\"(x));
    return x;
#elif defined(__GNUC__)
    uint32_t low = (uint32_t)x, high = (uint32_t)(x >> 32);
    __asm__(\"\" : \"+r\"(low), \"+r\"(high));
    return ((uint64_t)high << 32) | low;
#else
    volatile $word hidden = x;
    return hidden;
#endif
}
";

const SCALAR: &str = "\
/* Returns x. A compiler that knows more of a limb packs it into a vector, or multiplies it the long way. */
static inline $word $name($word x) {
#if defined(__clang__) && defined(__GNUC__) && __SIZEOF_POINTER__ >= 8
    __asm__(\"\" : \"+r\"(x));
#elif defined(__GNUC__) && __SIZEOF_POINTER__ >= 8
    __asm__ volatile(\"\" : \"+r\"(x)); /* Otherwise GCC still packs two stores into one. */
#endif
    return x;
}
";

const FENCE: &str = "\
/* Ends a column. Left alone, compilers start on the limbs of later ones, and run out of registers. */
static inline void $name(void) {
#if defined(__GNUC__)
    __asm__ volatile(\"\" : : : \"memory\");
#endif
}
";

const MASK: &str = "\
/* All ones if bit is 1, and zero if it is 0. */
static inline $word $name($word bit) {
    return $inner(($word)(0u - $inner(bit)));
}
";

const NON_ZERO: &str = "\
/* 1 if x is not zero, else 0. */
static inline $bit $name($word x) {
    const $word hidden = $inner(x);
    return ($bit)($inner(($word)(hidden | (0u - hidden))) >> $top);
}
";

const ADD_CARRY: &str = "\
/* Returns the low word of a + b + carry_in, and sets the carry. */
static inline $word $name($bit *carry, $word a, $word b, $bit carry_in) {
    const $wide sum = ($wide)a + b + carry_in;
    *carry = ($bit)(sum >> $bits);
    return ($word)sum;
}
";

const ADD_CARRY_64: &str = "\
/* Returns the low word of a + b + carry_in, and sets the carry. */
static inline $word $name($bit *carry, $word a, $word b, $bit carry_in) {
#if defined(__GNUC__) && defined(__x86_64__)
    /* This is _addcarry_u64. Its header is not freestanding, so the builtin behind it is named. It writes to an inner
     * word: if another variable had the same address, GCC 12 would pass each sum in a loop through memory. */
    unsigned long long words[2];
    *carry = __builtin_ia32_addcarryx_u64(carry_in, a, b, &words[1]);
    const $word sum = words[1];
#else
    const $wide sum = ($wide)a + b + carry_in;
    *carry = ($bit)(sum >> $bits);
#endif
    return ($word)sum;
}
";

const SUB_BORROW: &str = "\
/* Returns the low word of a - b - borrow_in, and sets the borrow. */
static inline $word $name($bit *borrow, $word a, $word b, $bit borrow_in) {
    const $wide difference = ($wide)a - b - borrow_in;
    *borrow = ($bit)((difference >> $bits) & 1);
    return ($word)difference;
}
";

const SUB_BORROW_64: &str = "\
/* Returns the low word of a - b - borrow_in, and sets the borrow. */
static inline $word $name($bit *borrow, $word a, $word b, $bit borrow_in) {
#if defined(__clang__) && defined(__GNUC__) && defined(__x86_64__)
    /* This is _subborrow_u64, for which Clang and GCC have builtins of different names. */
    unsigned long long difference;
    *borrow = __builtin_ia32_subborrow_u64(borrow_in, a, b, &difference);
#elif defined(__GNUC__) && defined(__x86_64__)
    unsigned long long words[2];
    *borrow = __builtin_ia32_sbb_u64(borrow_in, a, b, &words[1]);
    const $word difference = words[1];
#else
    const $wide difference = ($wide)a - b - borrow_in;
    *borrow = ($bit)((difference >> $bits) & 1);
#endif
    return ($word)difference;
}
";

const ADD_CARRY_MSVC: &str = "\
/* Returns the low word of a + b + carry_in, and sets the carry. */
static inline $word $name($bit *carry, $word a, $word b, $bit carry_in) {
    unsigned long long sum;
    *carry = _addcarry_u64(carry_in, a, b, &sum);
    return ($word)sum;
}
";

const SUB_BORROW_MSVC: &str = "\
/* Returns the low word of a - b - borrow_in, and sets the borrow. */
static inline $word $name($bit *borrow, $word a, $word b, $bit borrow_in) {
    unsigned long long difference;
    *borrow = _subborrow_u64(borrow_in, a, b, &difference);
    return ($word)difference;
}
";

const MUL_WIDE_MSVC: &str = "\
/* Returns the low word of a * b, and sets the high word. */
static inline $word $name($word *high, $word a, $word b) {
    unsigned long long upper;
    const $word low = _umul128(a, b, &upper);
    *high = upper;
    return low;
}
";

const ADD_LAST: &str = "\
/* Returns the low word of a + b + carry_in. Written as a plain sum, it would take the carry out of its flag. */
static inline $word $name($word a, $word b, $bit carry_in) {
    $bit carry;
    return $inner(&carry, a, b, carry_in);
}
";

const SUB_LAST: &str = "\
/* Returns the low word of a - b - borrow_in. Written as a plain difference, it would take the borrow out of its flag. */
static inline $word $name($word a, $word b, $bit borrow_in) {
    $bit borrow;
    return $inner(&borrow, a, b, borrow_in);
}
";

const MUL_WIDE: &str = "\
/* Returns the low word of a * b, and sets the high word. */
static inline $word $name($word *high, $word a, $word b) {
    const $wide product = ($wide)a * b;
    *high = ($word)(product >> $bits);
    return ($word)product;
}
";

const MUL_SIGNED: &str = "\
/* The whole product of a and b, all three in two's complement. */
static inline $wide $name($word a, $word b) {
    return ($wide)(($signed_wide)($signed)a * ($signed)b);
}
";

const EXTEND: &str = "\
/* Widens x, keeping its sign. */
static inline $wide $name($word x) {
    return ($wide)($signed)x;
}
";

const COPY: &str = "\
/* Copies n words. Assigning a struct would call memcpy, which a freestanding program may lack. */
static inline void $name($word *to, const $word *from, size_t n) {
    for (size_t i = 0; i < n; i++) {
        to[i] = from[i];
    }
}
";

const WIPE: &str = "\
/* Clears n words in a way that the optimiser must keep. */
static inline void $name(volatile $word *words, size_t n) {
    for (size_t i = 0; i < n; i++) {
        words[i] = 0;
    }
}
";

const REVEAL: &str = "\
/* Makes a secret flag public. This is the only branch on a secret, so tools that search for such may pass over it. */
$OWN_FRAME static $word $name($word flag) {
    volatile $word result = 0;
    if (flag != 0) {
        result = 1;
    }
    return result;
}
";

const HASH_PARTS: &str = "\
/* Has the caller's hash write the digest of $bits strings, laid end to end. */
static void $name(uint8_t *digest, const $hash *hash$params) {
    const uint8_t *parts[$bits];
    size_t lengths[$bits];
$stores    hash->run(digest, parts, lengths, $bits);
}
";

impl Helper {
    fn parts(&self) -> (&'static str, u32, &'static str) {
        match *self {
            Self::Hide(64) => ("hide", 64, HIDE_64),
            Self::Hide(bits) => ("hide", bits, HIDE),
            Self::Scalar(bits) => ("scalar", bits, SCALAR),
            Self::Fence(bits) => ("fence", bits, FENCE),
            Self::Mask(bits) => ("mask", bits, MASK),
            Self::NonZero(bits) => ("nonzero", bits, NON_ZERO),
            Self::AddCarry(64) => ("addc", 64, ADD_CARRY_64),
            Self::AddCarry(bits) => ("addc", bits, ADD_CARRY),
            Self::SubBorrow(64) => ("subb", 64, SUB_BORROW_64),
            Self::SubBorrow(bits) => ("subb", bits, SUB_BORROW),
            Self::AddLast(bits) => ("addl", bits, ADD_LAST),
            Self::SubLast(bits) => ("subl", bits, SUB_LAST),
            Self::MulWide(bits) => ("mulw", bits, MUL_WIDE),
            Self::MulSigned(bits) => ("muls", bits, MUL_SIGNED),
            Self::Extend(bits, _) => ("extend", bits, EXTEND),
            Self::Copy(bits) => ("copy", bits, COPY),
            Self::Wipe(bits) => ("wipe", bits, WIPE),
            Self::Reveal(bits) => ("reveal", bits, REVEAL),
            Self::HashParts(count) => ("hash_parts", count, HASH_PARTS),
            Self::ClearRegisters => ("clear_registers", 0, include_str!("clear_registers.c.in")),
        }
    }

    /// Without the module's prefix.
    pub fn name(&self) -> String {
        let (stem, bits, _) = self.parts();
        match *self {
            Self::ClearRegisters => stem.into(),
            Self::Extend(_, to) if to != 2 * bits => format!("{stem}{bits}to{to}"),
            _ => format!("{stem}{bits}"),
        }
    }

    fn wide(&self) -> u32 {
        if let Self::Extend(_, to) = *self { to } else { 2 * self.parts().1 }
    }

    /// Whether some helper has this name.
    pub fn is_name(name: &str) -> bool {
        use Helper::*;
        let kinds = [
            Hide, Scalar, Fence, Mask, NonZero, AddCarry, SubBorrow, AddLast, SubLast, MulWide, MulSigned, Copy, Wipe,
            Reveal, HashParts,
        ];
        let stem = name.split(|character: char| character.is_ascii_digit()).next().unwrap_or_default();
        let has_stem = |helper: &Self| helper.parts().0 == stem;
        name == Self::ClearRegisters.name()
            || stem != name && kinds.map(|kind| kind(8)).iter().chain([&Extend(8, 16)]).any(has_stem)
    }

    pub fn requires(&self) -> Option<Self> {
        match *self {
            Self::Mask(bits) | Self::NonZero(bits) => Some(Self::Hide(bits)),
            Self::AddLast(bits) => Some(Self::AddCarry(bits)),
            Self::SubLast(bits) => Some(Self::SubBorrow(bits)),
            _ => None,
        }
    }

    pub fn definition(&self, unit: &Unit) -> String {
        let (_, bits, template) = self.parts();
        let template = match self {
            Self::AddCarry(64) if unit.options.is_msvc => ADD_CARRY_MSVC,
            Self::SubBorrow(64) if unit.options.is_msvc => SUB_BORROW_MSVC,
            Self::MulWide(64) if unit.options.is_msvc => MUL_WIDE_MSVC,
            _ => template,
        };
        let for_parts = |text: &str| (0..bits).map(|part| text.replace('#', &part.to_string())).collect();
        // A name comes before any that is the start of it.
        let meanings = [
            ("$params", for_parts(",\n    const uint8_t *part#, size_t length#")),
            ("$stores", for_parts("    parts[#] = part#;\n    lengths[#] = length#;\n")),
            ("$hash", unit.symbol("hash")),
            ("$OWN_FRAME", unit.macro_name("OWN_FRAME")),
            ("$name", unit.symbol(&self.name())),
            ("$inner", self.requires().map(|inner| unit.symbol(&inner.name())).unwrap_or_default()),
            ("$word", unit.word(bits)),
            ("$wide", unit.word(self.wide())),
            ("$signed_wide", unit.signed_word(self.wide())),
            ("$signed", unit.signed_word(bits)),
            ("$bits", bits.to_string()),
            ("$bit", unit.word(1)),
            ("$top", bits.saturating_sub(1).to_string()),
        ];
        meanings.iter().fold(template.into(), |text: String, (name, meaning)| text.replace(name, meaning))
    }
}
