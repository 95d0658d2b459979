//! The word operations that Rust has no operator for, as small functions.

use super::unit::Unit;
use crate::lines::Lines;
use crate::tree::fill_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Helper {
    Widen,
    WidenSigned,
    Narrow,
    ShiftSigned,
    Mul,
    MulSigned,
    MulWide,
    AddCarry,
    SubBorrow,
    Mask,
    NonZero,
    Hide,
    Scalar,
    Reveal,
    Window,
    WindowMut,
    Wipe,
    ClearRegisters,
}

use Helper::*;

const ALL: [Helper; 18] = [
    Widen,
    WidenSigned,
    Narrow,
    ShiftSigned,
    Mul,
    MulSigned,
    MulWide,
    AddCarry,
    SubBorrow,
    Mask,
    NonZero,
    Hide,
    Scalar,
    Reveal,
    Window,
    WindowMut,
    Wipe,
    ClearRegisters,
];

const WIDEN: &str = "\
#[inline(always)]
const fn {{name}}(x: {{word}}) -> {{wide}} {
    x as {{wide}}
}";

const WIDEN_SIGNED: &str = "\
#[inline(always)]
const fn {{name}}(x: {{word}}) -> {{wide}} {
    x as i{{bits}} as {{wide}}
}";

const NARROW: &str = "\
#[inline(always)]
const fn {{name}}(x: {{wide}}) -> {{word}} {
    x as {{word}}
}";

const SHIFT_SIGNED: &str = "\
#[inline(always)]
const fn {{name}}(x: {{word}}, count: usize) -> {{word}} {
    ((x as i{{bits}}) >> count) as {{word}}
}";

const MUL: &str = "\
// The whole product of a and b.
#[inline(always)]
const fn {{name}}(a: {{word}}, b: {{word}}) -> {{wide}} {
    (a as {{wide}}).wrapping_mul(b as {{wide}})
}";

const MUL_SIGNED: &str = "\
// The whole product of a and b, all three in two's complement.
#[inline(always)]
const fn {{name}}(a: {{word}}, b: {{word}}) -> {{wide}} {
    (a as i{{bits}} as {{wide}}).wrapping_mul(b as i{{bits}} as {{wide}})
}";

const MUL_WIDE: &str = "\
// The low and the high word of a * b.
#[inline(always)]
const fn {{name}}(a: {{word}}, b: {{word}}) -> ({{word}}, {{word}}) {
    let product = (a as {{wide}}).wrapping_mul(b as {{wide}});
    (product as {{word}}, (product >> {{bits}}) as {{word}})
}";

const ADD_CARRY: &str = "\
// The low word of a + b + carry, and the next carry.
#[inline(always)]
const fn {{name}}(a: {{word}}, b: {{word}}, carry: {{word}}) -> ({{word}}, {{word}}) {
    let sum = (a as {{wide}}).wrapping_add(b as {{wide}}).wrapping_add(carry as {{wide}});
    (sum as {{word}}, (sum >> {{bits}}) as {{word}})
}";

const SUB_BORROW: &str = "\
// The low word of a - b - borrow, and the next borrow.
#[inline(always)]
const fn {{name}}(a: {{word}}, b: {{word}}, borrow: {{word}}) -> ({{word}}, {{word}}) {
    let difference = (a as {{wide}}).wrapping_sub(b as {{wide}}).wrapping_sub(borrow as {{wide}});
    (difference as {{word}}, (difference >> {{bits}}) as {{word}} & 1)
}";

/// Older compilers take the intrinsic to be unsafe.
const CARRY_FLAG: &str = "\
// The same, in the form that keeps a chain in the carry flag.
#[cfg(target_arch = \"x86_64\")]
#[inline(always)]
#[allow(unused_unsafe)]
fn {{name}}(a: u64, b: u64, carry: u64) -> (u64, u64) {
    let mut word = 0;
    // SAFETY: every x86-64 processor has the instruction.
    let carry = unsafe { core::arch::x86_64::{{intrinsic}}(carry as u8, a, b, &mut word) };
    (word, carry as u64)
}";

/// A `const fn` cannot call the intrinsic. On a core with no carry flag, this form may become a branch.
const CARRY_FLAG_CONST: &str = "\
// The same, in a form that mostly keeps a chain in the carry flag.
#[cfg(target_arch = \"x86_64\")]
#[inline(always)]
const fn {{name}}(a: u64, b: u64, carry: u64) -> (u64, u64) {
    let (word, first) = a.{{overflowing}}(b);
    let (word, second) = word.{{overflowing}}(carry);
    (word, (first | second) as u64)
}";

const MASK: &str = "\
// All ones if bit is 1, and zero if it is 0.
#[inline(always)]
{{fn}} {{name}}(bit: {{word}}) -> {{word}} {
    hide{{bits}}(hide{{bits}}(bit).wrapping_neg())
}";

const NON_ZERO: &str = "\
// 1 if x is not zero, else 0.
#[inline(always)]
{{fn}} {{name}}(x: {{word}}) -> {{word}} {
    let x = hide{{bits}}(x);
    hide{{bits}}(x | x.wrapping_neg()) >> {{top}}
}";

const HIDE: &str = "\
// Returns x, and hides it from the optimiser, which could otherwise turn a mask into a branch.
#[inline(always)]
#[allow(unreachable_code)]
fn {{name}}(x: {{word}}) -> {{word}} {
    {{has_asm}}
    {
        let mut x = x as usize;
        // SAFETY: the assembly is empty.
        unsafe { core::arch::asm!(\"/* {0} */\", inout(reg) x, options(pure, nomem, nostack, preserves_flags)) };
        return x as {{word}};
    }
    core::hint::black_box(x)
}";

const SCALAR_CONST: &str = "\
// A `const fn` has no barrier that costs nothing.
#[inline(always)]
const fn {{name}}(x: {{word}}) -> {{word}} {
    x
}";

const HIDE_CONST: &str = "\
// Returns x, and hides it from the optimiser, which could otherwise turn a mask into a branch.
#[inline(always)]
const fn {{name}}(x: {{word}}) -> {{word}} {
    core::hint::black_box(x)
}";

const SCALAR: &str = "\
// Returns x. Left alone, the vectoriser packs limbs into one wide store, which delays the next product.
#[inline(always)]
fn {{name}}(x: {{word}}) -> {{word}} {
    #[cfg(all(not(miri), target_arch = \"x86_64\"))]
    let x = hide{{bits}}(x);
    x
}";

const WINDOW: &str = "\
// The N items from start on.
#[inline(always)]
const fn {{name}}<T, const N: usize>(items: &[T], start: usize) -> &[T; N] {
    items.split_at(start).1.first_chunk().unwrap()
}";

const WINDOW_MUT: &str = "\
// The N items from start on.
#[inline(always)]
const fn {{name}}<T, const N: usize>(items: &mut [T], start: usize) -> &mut [T; N] {
    items.split_at_mut(start).1.first_chunk_mut().unwrap()
}";

const WIPE: &str = "\
// Overwrites a secret in a way that the optimiser keeps.
#[inline(always)]
{{fn}} {{name}}<T: Copy>(secret: &mut T, zeros: T) {
    *secret = zeros;
    core::hint::black_box(secret);
}";

const REVEAL: &str = "\
// Makes a secret flag public. This is the only branch on a secret, so tools that search for such may pass over it.
#[inline(never)]
fn {{name}}(flag: {{word}}) -> {{word}} {
    let mut result = 0;
    if flag != 0 {
        *core::hint::black_box(&mut result) = 1;
    }
    result
}";

/// Where `asm!` is stable and a register holds a word of `bits` bits.
fn has_asm(bits: u32) -> &'static str {
    if bits == 64 {
        return "#[cfg(all(not(miri), target_pointer_width = \"64\", any(\n        \
                target_arch = \"x86_64\", target_arch = \"aarch64\", target_arch = \"riscv64\",\n    )))]";
    }
    "#[cfg(all(not(miri), any(\n        \
     target_arch = \"x86_64\", target_arch = \"aarch64\", target_arch = \"riscv64\",\n        \
     target_arch = \"x86\", target_arch = \"arm\", target_arch = \"riscv32\",\n    )))]"
}

impl Helper {
    fn parts(self) -> (&'static str, &'static str) {
        match self {
            Widen => ("widen", WIDEN),
            WidenSigned => ("widen_signed", WIDEN_SIGNED),
            Narrow => ("narrow", NARROW),
            ShiftSigned => ("shr_signed", SHIFT_SIGNED),
            Mul => ("mul", MUL),
            MulSigned => ("mul_signed", MUL_SIGNED),
            MulWide => ("mul_wide", MUL_WIDE),
            AddCarry => ("add_carry", ADD_CARRY),
            SubBorrow => ("sub_borrow", SUB_BORROW),
            Mask => ("mask", MASK),
            NonZero => ("nonzero", NON_ZERO),
            Hide => ("hide", HIDE),
            Scalar => ("scalar", SCALAR),
            Reveal => ("reveal", REVEAL),
            Window => ("window", WINDOW),
            WindowMut => ("window_mut", WINDOW_MUT),
            Wipe => ("wipe", WIPE),
            ClearRegisters => ("clear_registers", include_str!("api/clear_registers.rs.in")),
        }
    }

    /// One that is generic has 0 bits.
    pub fn name(self, bits: u32) -> String {
        if bits == 0 { self.parts().0.into() } else { format!("{}{bits}", self.parts().0) }
    }

    pub fn requires(self) -> Option<Self> {
        matches!(self, Mask | NonZero | Scalar).then_some(Hide)
    }
}

/// Every name that a helper can have.
pub fn names() -> impl Iterator<Item = String> {
    let widths = |helper| if helper < Window { &[8, 16, 32, 64, 128][..] } else { &[0] };
    ALL.into_iter().flat_map(move |helper| widths(helper).iter().map(move |&bits| helper.name(bits)))
}

/// Defines the helpers that `unit` has used.
pub fn definitions(unit: &Unit, out: &mut Lines) {
    for &(helper, bits) in unit.helpers.borrow().iter() {
        let meaning = |key: &str| match key {
            "name" => helper.name(bits),
            "fn" => if unit.is_const { "const fn" } else { "fn" }.into(),
            "word" => format!("u{bits}"),
            "wide" => format!("u{}", 2 * bits),
            "top" => (bits - 1).to_string(),
            "has_asm" => has_asm(bits).into(),
            "intrinsic" => if helper == AddCarry { "_addcarry_u64" } else { "_subborrow_u64" }.into(),
            "overflowing" => if helper == AddCarry { "overflowing_add" } else { "overflowing_sub" }.into(),
            _ => bits.to_string(),
        };
        let template = match (helper, helper.parts().1) {
            (Hide, _) if unit.is_const => HIDE_CONST.into(),
            (Scalar, _) if unit.is_const => SCALAR_CONST.into(),
            (AddCarry | SubBorrow, portable) if bits == 64 => {
                let elsewhere = portable.replace("#[inline", "#[cfg(not(target_arch = \"x86_64\"))]\n#[inline");
                format!("{elsewhere}\n\n{}", if unit.is_const { CARRY_FLAG_CONST } else { CARRY_FLAG })
            }
            (_, template) => template.into(),
        };
        out.paragraph(fill_in(&template, meaning));
    }
}
