//! Holds the model of each instruction, and the identities on terms, against the processor.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use limbsmith_ir::X86;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::operand::NAMES;
use super::processor::Processor;
use crate::symbolic::evaluate::evaluate;
use crate::symbolic::term::Terms;

/// The tests keep to the first few registers, so that operands often coincide.
const REGISTERS: usize = 4;

/// Every form that computes. Q, L and B are registers of each size, I is an immediate and N a count.
const FORMS: &str = "nop|clc|xor %eax, %eax|mov $N, L|mov $0xfffffff0, L|mov $I, Q|mov Q, Q|\
    setc B|seto B|mov $0, %ecx;setc %cl|mov $0, %ecx;seto %cl|mulq Q|imulq Q|mulx Q, Q, Q|lea (Q,Q), Q|lea I(Q), Q|\
    adcx Q, Q|adox Q, Q|cmovc Q, Q|cmovnc Q, Q|cmovo Q, Q|cmovno Q, Q|mov $I, %rsi;shlx %rsi, Q, Q|\
    mov $I, %rsi;shrx %rsi, Q, Q|add Q, Q|adc Q, Q|sub Q, Q|sbb Q, Q|cmp Q, Q|\
    add $I, Q|adc $I, Q|sub $I, Q|sbb $I, Q|cmp $I, Q|neg Q|bt $N, Q|bt $0, Q|and Q, Q|and $I, Q|or Q, Q|or $I, Q|\
    xor Q, Q|xor $I, Q|imul Q, Q|imul $I, Q, Q|shld $N, Q, Q|shrd $N, Q, Q|shl $N, Q|shr $N, Q|sar $N, Q";

fn instructions(rng: &mut SmallRng) -> String {
    let forms: Vec<&str> = FORMS.split('|').collect();
    let sequence: Vec<&str> = (0..rng.random_range(1..6)).map(|_| *forms.choose(rng).unwrap()).collect();
    let fill = |c: char| match c {
        'Q' | 'L' | 'B' => NAMES[rng.random_range(0..REGISTERS)]["QLB".find(c).unwrap()].to_owned(),
        'I' => [0, 1, -1, 63, i32::MIN, rng.random()].choose(rng).unwrap().to_string(),
        'N' => [1, 63, rng.random_range(1..64)].choose(rng).unwrap().to_string(),
        _ => c.to_string(),
    };
    sequence.join(";").chars().map(fill).collect()
}

fn host_has_adx() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("adx") && is_x86_feature_detected!("bmi2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// The words that `code` stores from %rdi on, of which there are `count`.
fn run(code: &str, count: usize) -> Vec<u64> {
    let folder = tempfile::tempdir().unwrap();
    let driver = format!(
        "#include <stdio.h>\nvoid run(void *); static unsigned long long out[{count}];
         int main(void) {{ run(out); return fwrite(out, sizeof out, 1, stdout) != 1; }}"
    );
    fs::write(folder.path().join("driver.c"), driver).unwrap();
    let text = format!(".text\n.globl run\nrun:\n{code}ret\n.section .note.GNU-stack, \"\", @progbits\n");
    fs::write(folder.path().join("run.s"), text).unwrap();
    let mut compiler = Command::new(if cfg!(target_arch = "x86_64") { "cc" } else { "x86_64-linux-gnu-gcc" });
    assert!(
        compiler.current_dir(&folder).args(["-static", "driver.c", "run.s", "-o", "run"]).status().unwrap().success()
    );
    let program = folder.path().join("run");
    let output = match host_has_adx() {
        true => Command::new(program).output(),
        false => Command::new("qemu-x86_64").args(["-cpu", "max"]).arg(program).output(),
    };
    output.unwrap().stdout.chunks(8).map(|bytes| u64::from_le_bytes(bytes.try_into().unwrap())).collect()
}

#[test]
fn the_model_agrees_with_the_processor() {
    const STATE: usize = REGISTERS + 2;
    let (rng, constants) = (&mut SmallRng::seed_from_u64(1), HashMap::new());
    let (mut code, mut cases) = (String::new(), Vec::new());
    for _ in 0..10_000 {
        let mut processor = Processor::new(Terms::new(64), X86::Adx, &[], &constants);
        let (carry, overflow) = (rng.random_range(0..2), rng.random_range(0..2));
        let mut given = HashMap::from([(processor.carry, carry), (processor.overflow, overflow)]);
        code += &format!("push ${}; popf\n", carry | overflow << 11);
        for (names, &term) in NAMES.iter().zip(&processor.registers).take(REGISTERS) {
            let word = *[0, 1, u64::MAX, 1 << 63, rng.random(), rng.random()].choose(rng).unwrap();
            code += &format!("movabs ${word}, {}\n", names[0]);
            given.insert(term, word);
        }
        let sequence = instructions(rng);
        sequence.split(';').for_each(|text| processor.execute(1, text).expect(text));
        code += &format!("{sequence}\nsetc {}(%rdi); seto {}(%rdi)\n", 8 * REGISTERS, 8 * REGISTERS + 8);
        (0..REGISTERS).for_each(|register| code += &format!("mov {}, {}(%rdi)\n", NAMES[register][0], 8 * register));
        code += &format!("add ${}, %rdi\n", 8 * STATE);
        let words = evaluate(&processor.terms, &given);
        let state = processor.registers[..REGISTERS].iter().chain([&processor.carry, &processor.overflow]);
        cases.push((sequence, state.map(|term| words[term.0]).collect::<Vec<_>>()));
    }
    let actual = run(&code, STATE * cases.len());
    let mut compared = 0;
    for ((sequence, predicted), actual) in cases.iter().zip(actual.chunks(STATE)) {
        for (place, word) in predicted.iter().enumerate().filter(|(_, word)| word.is_some()) {
            assert_eq!(*word, Some(actual[place]), "word {place} of the state after `{sequence}`");
            compared += 1;
        }
    }
    assert!(compared > 4 * cases.len(), "most of the state is predicted");
}
