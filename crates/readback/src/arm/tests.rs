//! Holds the model of each instruction, and the identities on terms, against QEMU.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use limbsmith_ir::Arm;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::Host;
use super::processor::Processor;
use crate::symbolic::evaluate::evaluate;
use crate::symbolic::term::{ONE, Terms, ZERO};

/// The tests keep to the first few registers of each kind, so that operands often coincide.
const REGISTERS: usize = 4;

/// R and W are general registers, V, Q and D vector ones, I a small immediate, N a count and H 0 or 1.
const SCALAR: &str = "mov R, R|mov R, #I|add R, R, R|adds R, R, R|adc R, R, R|adcs R, R, R|sub R, R, R|subs R, R, R|\
    sbc R, R, R|sbcs R, R, R|adds R, R, #I|subs R, R, #I|adds R, R, #-1|subs R, R, #-1|adds R, R, R, lsl #N|\
    subs R, R, R, lsr #N|add R, R, R, asr #N|cmp R, R|cmp R, #1|and R, R, R|and R, R, #1|and R, R, #0xff|orr R, R, R|\
    orr R, R, R, lsl #N|lsl R, R, #N|lsr R, R, #N|asr R, R, #N|ubfx R, R, #3, #9|mul R, R, R";
const SCALAR_64: &str = "csel R, R, R, cs|csel R, R, xzr, cc|cset R, cs|cset R, cc|csetm R, cs|cmp R, x2;csetm x1, cc;eor R, R, x1|\
    cmp xzr, R|subs xzr, R, R|adcs R, xzr, xzr|sbc R, xzr, R|extr R, R, R, #N|umulh R, R, R|smulh R, R, R|madd R, R, R, R|\
    umull R, W, W|umaddl R, W, W, R|mov R, #0xffffffff00000001|and R, R, #0xffffffff|sbfx R, R, #0, #1|\
    eor R, R, R, asr #N|eor R, R, R, lsl #N|and R, R, R, asr #N|sbfx x1, R, #0, #1;and R, x1, R";
const SCALAR_32: &str = "it cs;movcs R, R|it cc;movcc R, R|it cc;movcc R, #1|sbc r1, r1, r1;eor R, R, r1|mvn R, #I|\
    movw r2, #0x1234;movt r2, #0xfedc|rsb R, R, #0|rsbs R, R, #0|rsbs R, R, R|adcs R, R, #I|sbcs R, R, #I|adcs R, R, #-1|\
    sbcs R, R, #-1|adcs R, R, R, lsl #N|mla R, R, R, R|umull r0, r1, R, R|umlal r1, r2, R, R|umaal r3, r0, R, R";
const NEON_64: &str = "add V.2d, V.2d, V.2d|add V.4s, V.4s, V.4s|sub V.2d, V.2d, V.2d|sub V.4s, V.4s, V.4s|\
    umull V.2d, V.2s, V.2s|umlal V.2d, V.2s, V.2s|shl V.2d, V.2d, #M|ushr V.2d, V.2d, #M|usra V.2d, V.2d, #M|\
    sshr v1.2d, V.2d, #63;bsl v1.16b, V.16b, V.16b|and V.16b, V.16b, V.16b|umin V.4s, V.4s, V.4s|xtn V.2s, V.2d|\
    shrn V.2s, V.2d, #32|trn2 V.4s, V.4s, V.4s|ext V.16b, V.16b, V.16b, #8|mov V.16b, V.16b|mov V.d[H], V.d[H]|\
    mov V.s[3], V.s[H]|sub sp, sp, #16;str Q, [sp];ldr d2, [sp, #8];add sp, sp, #16";
const NEON_ON_WORDS: &str = "mov R, V.d[H]|mov V.d[H], R|dup V.2d, R|xtn V.2s, V.2d|shrn V.2s, V.2d, #32|mov V.16b, V.16b|\
    trn1 V.4s, V.4s, V.4s|umull V.2d, V.2s, V.s[H]|umlal V.2d, V.2s, V.2s|umlal V.2d, V.2s, V.s[3]|usra V.2d, V.2d, #32|and V.16b, V.16b, V.16b|\
    sub sp, sp, #16;str Q, [sp];ldr d2, [sp, #8];add sp, sp, #16";
const NEON_32: &str = "vadd.i64 Q, Q, Q|vadd.i32 Q, Q, Q|vsub.i64 Q, Q, Q|vsub.i32 Q, Q, Q|vmull.u32 Q, D, D|\
    vmlal.u32 Q, D, D|vshl.i64 Q, Q, #M|vshr.u64 Q, Q, #M|vsra.u64 Q, Q, #M|vshr.s64 q1, Q, #63;vbsl q1, Q, Q|\
    vand Q, Q, Q|vmin.u32 Q, Q, Q|vmovn.i64 D, Q|vshrn.i64 D, Q, #32|vtrn.32 q0, q2|vext.8 Q, Q, Q, #8|vmov Q, Q|\
    vmov D, D|vmov.32 D[H], R|vmov.32 R, D[H]|vmov D, R, R|vdup.32 D, R|vpush {d1, d2};pop {r0, r2};vpop {d5}";

fn instructions(forms: &[&str], arm: Arm, rng: &mut SmallRng) -> String {
    let sequence: Vec<&str> = (0..rng.random_range(1..6)).map(|_| *forms.choose(rng).unwrap()).collect();
    let fill = |c: char| match c {
        'R' => format!("{}{}", if arm == Arm::A64 { 'x' } else { 'r' }, rng.random_range(0..REGISTERS)),
        'W' | 'V' | 'Q' => format!("{}{}", c.to_ascii_lowercase(), rng.random_range(0..REGISTERS)),
        'D' => format!("d{}", rng.random_range(0..2 * REGISTERS)),
        'I' => [0, 1, 2, 38, 255].choose(rng).unwrap().to_string(),
        'N' => [1, arm.word() - 1, rng.random_range(1..arm.word())].choose(rng).unwrap().to_string(),
        'M' => [1, 32, 63, rng.random_range(1..64)].choose(rng).unwrap().to_string(),
        'H' => rng.random_range(0..2).to_string(),
        _ => c.to_string(),
    };
    sequence.join(";").chars().map(fill).collect()
}

/// A state in memory is the general registers, the flags, a gap, and from byte 48 on the vector registers.
const STATE_BYTES: usize = 48 + 16 * REGISTERS;

/// `sequence` between a load of the next state and a store over it.
fn case(arm: Arm, sequence: &str) -> String {
    let sequence = sequence.replace(';', "\n");
    match arm {
        Arm::A64 => format!(
            "ldp x0, x1, [x9]; ldp x2, x3, [x9, #16]; ldr x4, [x9, #32]; cmp x4, #1; add x10, x9, #48
             ld1 {{v0.2d-v3.2d}}, [x10]\n{sequence}\nst1 {{v0.2d-v3.2d}}, [x10]; cset x4, cs
             stp x0, x1, [x9]; stp x2, x3, [x9, #16]; str x4, [x9, #32]; add x9, x9, #{STATE_BYTES}\n"
        ),
        _ => format!(
            "ldm r5, {{r0-r4}}; cmp r4, #1; add r6, r5, #48; vldm r6, {{d0-d7}}\n{sequence}
             vstm r6, {{d0-d7}}; mov r4, #0; adc r4, r4, #0; stm r5, {{r0-r4}}; add r5, r5, #{STATE_BYTES}\n"
        ),
    }
}

/// The states after `code` has run on `states`.
fn run(arm: Arm, code: &str, states: &[u8]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let driver = format!(
        "#include <stdio.h>\nvoid run(void *); static long long state[{}];
         int main(void) {{ if (!fread(state, sizeof state, 1, stdin)) return 1; run(state); return !fwrite(state, sizeof state, 1, stdout); }}",
        states.len() / 8
    );
    let mode = if arm == Arm::M4 { ".thumb" } else { ".arm" };
    let (triple, emulator, text) = match arm {
        Arm::A64 => ("aarch64-linux-gnu", "qemu-aarch64", format!("run: mov x9, x0\n{code}ret")),
        _ => (
            "arm-linux-gnueabihf",
            "qemu-arm",
            format!(".syntax unified; .fpu neon; {mode}\nrun: push {{r4-r6, lr}}; mov r5, r0\n{code}pop {{r4-r6, pc}}"),
        ),
    };
    let text = format!(".section .note.GNU-stack, \"\", %progbits; .text; .globl run; .type run, %function\n{text}\n");
    for (name, contents) in [("driver.c", driver.as_bytes()), ("run.s", text.as_bytes()), ("states", states)] {
        fs::write(folder.path().join(name), contents).unwrap();
    }
    let mut compiler = Command::new(format!("{triple}-gcc"));
    assert!(
        compiler.current_dir(&folder).args(["-static", "driver.c", "run.s", "-o", "run"]).status().unwrap().success()
    );
    let input = fs::File::open(folder.path().join("states")).unwrap();
    Command::new(emulator).arg(folder.path().join("run")).stdin(input).output().unwrap().stdout
}

fn agrees(arm: Arm, bits: u32, forms: &[&str]) {
    let forms: Vec<&str> = forms.iter().flat_map(|forms| forms.split('|')).collect();
    let (rng, size) = (&mut SmallRng::seed_from_u64(1), arm.word() as usize / 8);
    let (mut code, mut states, mut cases) = (String::new(), Vec::new(), Vec::new());
    for _ in 0..4000 {
        let mut processor = Processor::new(Host::File(arm), Terms::new(bits), &[], &[]).unwrap();
        // The offset, the size and the term of each part of the state that the terms are wide enough for.
        let parts = |processor: &mut Processor| {
            let (bit, is_opposite) = processor.carry;
            let flag = if is_opposite { processor.terms.select(bit, ZERO, ONE) } else { bit };
            let general = (0..REGISTERS).map(|at| processor.word(at)).chain([flag]).enumerate();
            let general: Vec<_> = general.map(|(at, term)| (at * size, size, term)).collect();
            let halves: Vec<_> = (0..4 * REGISTERS).map(|at| (48 + 4 * at, 4, processor.halves[at])).collect();
            let word =
                |pair: &[(usize, usize, _)]| (pair[0].0, 8, processor.terms.word_of_halves([pair[0].2, pair[1].2]));
            let halves = if bits == 64 { halves.chunks(2).map(word).collect() } else { halves };
            general.into_iter().chain(halves).filter(|part| 8 * part.1 as u32 == bits).collect::<Vec<_>>()
        };
        let (mut state, mut given) = ([0; STATE_BYTES], HashMap::new());
        for (offset, size, term) in parts(&mut processor) {
            let word = *[0, 1 << (64 - bits), u64::MAX, 1 << 63, rng.random(), rng.random()].choose(rng).unwrap()
                >> (64 - bits);
            let word = if processor.terms.is_bit(term) { word & 1 } else { word };
            state[offset..offset + size].copy_from_slice(&word.to_le_bytes()[..size]);
            given.insert(term, word);
        }
        let sequence = instructions(&forms, arm, rng);
        sequence.split(';').for_each(|text| processor.execute(1, text).expect(text));
        let after = parts(&mut processor);
        let words = evaluate(&processor.terms, &given);
        states.extend(state);
        code += &case(arm, &sequence);
        cases.push((
            sequence,
            after.into_iter().map(|(offset, size, term)| (offset, size, words[term.0].unwrap())).collect::<Vec<_>>(),
        ));
    }
    let actual = run(arm, &code, &states);
    assert_eq!(actual.len(), states.len());
    for ((sequence, predicted), state) in cases.iter().zip(actual.chunks(STATE_BYTES)) {
        for &(offset, size, word) in predicted {
            assert_eq!(word.to_le_bytes()[..size], state[offset..offset + size], "byte {offset} after `{sequence}`");
        }
    }
}

#[test]
fn the_model_of_aarch64_agrees_with_qemu() {
    agrees(Arm::A64, 64, &[SCALAR, SCALAR_64]);
    agrees(Arm::A64, 64, &[NEON_ON_WORDS]);
    agrees(Arm::A64, 32, &[NEON_64]);
}

#[test]
fn the_model_of_armv7_agrees_with_qemu() {
    agrees(Arm::V7Neon, 32, &[SCALAR, SCALAR_32, NEON_32]);
}

#[test]
fn the_model_of_thumb_agrees_with_qemu() {
    agrees(Arm::M4, 32, &[SCALAR, SCALAR_32]);
}
