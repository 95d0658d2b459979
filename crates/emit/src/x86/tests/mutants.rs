//! Damages printed text. Whatever the checker still accepts must still be right.

use limbsmith_ir::flat::Flat;
use limbsmith_ir::{Function, X86, pow2};
use limbsmith_machine::x86::Options;
use limbsmith_readback::x86::{AssemblyError, verify, verify_inline};

use super::{kernels, quick, runner, text_of};
use crate::x86::{Processors, print_inline};

/// Words that are easily taken for one another.
const KIN: [&[&str]; 12] = [
    &["add", "adc", "adcx", "adox", "sub", "sbb", "cmp", "and", "or", "imul", "mov", "cmovc"],
    &["cmovc", "cmovnc", "cmovo", "cmovno", "mov"],
    &["shl", "shr", "sar", "bt"],
    &["shlx", "shrx", "sarx", "mulx"],
    &["jb", "jae"],
    &["1b", "2b", "3b", "1f", "2f", "3f"],
    &["t0", "t1", "t2", "t9", "rax", "rdx", "k0", "k1", "spill0", "spill1"],
    &["+&r", "=&r", "+r", "=r", "+&d", "+&a", "=&d", "=&a"],
    &["cc", "memory"],
    &["a->limb", "b->limb", "r->limb"],
    &["setc", "seto"],
    &["%rax", "%rcx", "%rdx", "%rsi", "%rdi", "%r8", "%r9", "%r10", "%r11", "%rbx", "%rbp", "%r12", "%rsp"],
];

/// `line` with one word changed, in every way.
fn variants(line: &str) -> Vec<String> {
    let mut all = Vec::new();
    let mut start = 0;
    for word in line.split([' ', ',', '(', ')', '$', '[', ']', '"', ';', '\\']) {
        let mut others: Vec<String> = Vec::new();
        for kin in KIN.iter().filter(|kin| kin.contains(&word)) {
            others.extend(kin.iter().filter(|&&other| other != word).map(|other| other.to_string()));
        }
        if let Ok(number) = word.parse::<i64>() {
            others.extend([-8, -1, 1, 8].map(|change| (number + change).to_string()));
        } else if let Some(Ok(number)) = word.strip_prefix("0x").map(|digits| u64::from_str_radix(digits, 16)) {
            others.extend([0, 31, 63].map(|bit| format!("{:#x}", number ^ 1 << bit)));
        } else if word.starts_with("%e") {
            others.extend(["%eax", "%ecx", "%ebx"].map(String::from));
        }
        all.extend(others.iter().map(|other| format!("{}{other}{}", &line[..start], &line[start + word.len()..])));
        start += word.len() + 1;
    }
    all
}

/// `text` with one line after the prelude dropped, doubled, moved down, changed, or preceded by a change of flags.
fn mutants(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().collect();
    let first = lines.iter().position(|line| line.starts_with("BEGIN(") || line.starts_with("static ")).unwrap();
    let mut all = Vec::new();
    for (at, line) in lines.iter().enumerate().skip(first).filter(|(_, line)| !line.is_empty() && !line.contains('*')) {
        let mut replace = |count: usize, new: &[&str]| {
            all.push([&lines[..at], new, lines.get(at + count..).unwrap_or_default()].concat().join("\n") + "\n");
        };
        replace(1, &[]);
        replace(0, &[line]);
        replace(0, &["clc"]);
        lines.get(at + 1).inspect(|next| replace(2, &[next, line]));
        variants(line).iter().for_each(|variant| replace(1, &[variant]));
    }
    all
}

/// Returns how many mutants were accepted and how many were tried, which is one in `rarity`.
fn assert_accepted_mutants_are_right(functions: &[Function], kind: X86, rarity: usize) -> (usize, usize) {
    let (mut merged, mut subjects, mut total) = (limbsmith_readback::x86::PRELUDE.to_owned(), Vec::new(), 0);
    for function in functions {
        for mutant in
            mutants(&text_of(std::slice::from_ref(function), &Options { kind, ..quick() })).into_iter().step_by(rarity)
        {
            total += 1;
            if verify(&mutant, "f", &[function]).is_ok() {
                let body = &mutant[mutant.find("\nBEGIN(").unwrap()..];
                merged += &body.replace("(f_", &format!("(m{total}_")).replace(".L", &format!(".Lm{total}"));
                subjects.push((format!("m{total}_{}_asm", function.name), function));
            }
        }
    }
    assert_eq!(runner::disagreements(&[&merged], &subjects), Vec::<String>::new());
    (subjects.len(), total)
}

#[test]
fn no_wrong_mutant_of_made_up_kernels_is_accepted() {
    let functions: Vec<_> = (0..8).map(kernels::random).collect();
    let (accepted, total) = assert_accepted_mutants_are_right(&functions, X86::Adx, 7);
    assert!(total > 1000 && accepted > 100 && accepted < total / 3, "{accepted} of {total}");
}

#[test]
fn no_wrong_mutant_of_real_kernels_is_accepted() {
    let functions = kernels::real(&(pow2(127) - 25), &["mul", "sqr", "add", "sub", "half"]);
    let (accepted, total) = assert_accepted_mutants_are_right(&functions, X86::Adx, 7);
    assert!(total > 300 && accepted > 10 && accepted < total / 3, "{accepted} of {total}");
}

#[test]
fn no_wrong_mutant_of_baseline_code_or_of_loops_is_accepted() {
    let straight = kernels::real(&(pow2(127) - 25), &["mul"]).swap_remove(0);
    let is_rolled = |candidate: &limbsmith_synth::Candidate| candidate.strategy.starts_with("rolled");
    let looped = kernels::of_candidates(&(pow2(127) - 25), 0, &["product"], is_rolled).swap_remove(0);
    let (accepted, total) = assert_accepted_mutants_are_right(&[straight, looped], X86::Baseline, 5);
    assert!(total > 500 && accepted > 10 && accepted < total / 3, "{accepted} of {total}");
}

#[test]
fn no_wrong_mutant_of_inline_assembly_is_accepted() {
    for (prime, kind, rarity) in [(pow2(127) - 25, X86::Baseline, 3), (pow2(255) - 19, X86::Adx, 11)] {
        let function = kernels::real(&prime, &["mul"]).swap_remove(0);
        let flats = [Flat::of(&function, None).unwrap()];
        let text = print_inline("f", &Processors::Kind(kind).compile_for_header(flats.to_vec(), &quick()));
        verify_inline(&text, "f", &flats, kind).unwrap();
        let limbs = flats[0].params[0].limbs.len();
        let mut source = format!("#include <stdint.h>\ntypedef struct {{ uint64_t limb[{limbs}]; }} f_fe;\n");
        let (all, mut subjects) = (mutants(&text), Vec::new());
        for mutant in all.iter().step_by(rarity).filter(|mutant| verify_inline(mutant, "f", &flats, kind).is_ok()) {
            let (code, _) = mutant[mutant.find(" void f_").unwrap()..].split_once("#define").unwrap();
            source += &code.replacen(" f_", &format!(" m{}_", subjects.len()), 1);
            subjects.push((format!("m{}_{}_inline", subjects.len(), function.name), &function));
        }
        assert!((1..all.len() / rarity / 3).contains(&subjects.len()), "{} of {}", subjects.len(), all.len());
        assert_eq!(runner::disagreements(&[&source], &subjects), Vec::<String>::new());
    }
}

/// The verdict on a product after the first `old` below the prelude has become `new`, and the line of the change.
fn verdict(old: &str, new: &str) -> (Result<(), AssemblyError>, usize) {
    let function = kernels::montgomery(4);
    let text = text_of(std::slice::from_ref(&function), &quick());
    let (head, body) = text.split_at(text.find("\nBEGIN(").unwrap());
    let line = 1 + text[..head.len() + body.find(old).unwrap()].matches('\n').count();
    (verify(&(head.to_owned() + &body.replacen(old, new, 1)), "f", &[&function]), line)
}

#[test]
fn comments_and_nops_pass() {
    for added in ["nop", "/* a note */", "/* two\nlines */", "// a note", "# a note", "nop # a note", "\t", "nop\r"] {
        assert_eq!(verdict("    adcx", &format!("{added}\n    adcx")).0, Ok(()), "{added}");
    }
}

#[test]
fn an_error_names_the_changed_line() {
    for (old, new) in [("adcx", "adox"), ("adox", "adcx"), ("sbb", "sub"), ("mulx", "mul")] {
        let (result, line) = verdict(old, new);
        // While both flags are clear the two additions agree, and the next line is the first to go wrong.
        assert!((line..=line + 1).contains(&result.unwrap_err().line), "{old} to {new}");
    }
}

#[test]
fn what_the_tools_might_read_differently_is_refused() {
    let in_code = [
        "nop; stc",
        ".byte 0xf9",
        ".rept 0",
        ".Lk0:",
        "#if 0",
        "# if 0",
        "#define adcx adox",
        "#/**/include \"x\"",
        "%:define adcx adox",
        "# 1 \"x\"",
        "# SAVE(",
        "nop # SAVE(",
        "// a note \\",
        "// a note ??/",
        "// a note\rstc",
        "// a /* note",
        "nop /* a\nnote */",
        "/* a note",
        "jmp .",
        "jae 1f",
        "lea .Lk0(%rip), %r15",
        "RESERVE(4000)\nRESERVE(4000)\nRELEASE(8000)",
        "ret",
        "mov 010(%rsi), %r15",
        "mov %rax, -8(%rsp)",
        "mov %rax, .Lk0(%rip)",
        "mov 32(%rsi), %rax",
        "lea 8(%rsp), %rsp",
        "RESERVE(8)",
        "RESERVE(800000000000)",
        "CONSTANTS()",
        "BEGIN(f_mul4_asm)",
    ];
    for added in in_code {
        assert!(verdict("    adcx", &format!("{added}\n    adcx")).0.is_err(), "{added}");
    }
    let elsewhere = [
        ("CONSTANTS()", ""),
        ("CONSTANTS()", "CONSTANTS()\n.data"),
        ("CONSTANTS()", "CONSTANTS()\n.Lk0: .quad 1"),
        ("CONSTANTS()", "BEGIN(f_other)\nret\nEND(f_other)\nCONSTANTS()"),
        ("CONSTANTS()", "BEGIN(f_mul4_asm)\nret\nEND(f_mul4_asm)\nCONSTANTS()"),
        (".quad 0x", ".long 0x"),
        (".quad 0x", ".quad 1 + 0x"),
        ("END(f_mul4_asm)", "END(f_other)"),
    ];
    for (old, new) in elsewhere {
        assert!(verdict(old, new).0.is_err(), "{new}");
    }
}

#[test]
fn a_branch_must_go_one_way_and_hide_no_line() {
    let opening =
        |lines: &str| verdict("END_PROLOGUE()", &format!("END_PROLOGUE()\n{lines}")).0.map_err(|it| it.reason);
    assert_eq!(opening("xor %eax, %eax\n1:\nadd $1, %rax\ncmp $3, %rax\njb 1b"), Ok(()));
    for (lines, reason) in [
        ("mov (%rsi), %rax\ncmp $3, %rax\njb 1f\nnop\n1:", "depend on data"),
        ("mov (%rsi), %rax\nmov (%rsi,%rax,8), %rax", "depend on data"),
        ("clc\njae 1f\n.data\n1:", "never reached"),
        ("clc\n1:\njae 1b", "too long"),
    ] {
        assert!(opening(lines).is_err_and(|error| error.contains(reason)), "{lines}");
    }
}

#[test]
fn a_changed_prelude_or_a_short_file_is_refused() {
    let function = kernels::montgomery(2);
    let text = text_of(std::slice::from_ref(&function), &quick());
    assert!(verify(&text.replacen("push reg", "push %rax", 1), "f", &[&function]).is_err());
    assert!(verify(&text, "g", &[&function]).is_err());
    for (end, _) in text.trim_end().match_indices('\n') {
        assert!(verify(&text[..end], "f", &[&function]).is_err(), "{end} bytes");
    }
}
