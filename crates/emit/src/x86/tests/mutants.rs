//! Damages printed text. Whatever the checker still accepts must still be right.

use limbsmith_check::x86::{AssemblyError, verify};
use limbsmith_ir::{Function, pow2};

use super::{kernels, quick, runner, text_of};

/// Words that are easily taken for one another.
const KIN: [&[&str]; 7] = [
    &["add", "adc", "adcx", "adox", "sub", "sbb", "cmp", "and", "or", "imul", "mov", "cmovc"],
    &["cmovc", "cmovnc", "cmovo", "cmovno", "mov"],
    &["shl", "shr", "sar", "bt"],
    &["shlx", "shrx", "sarx", "mulx"],
    &["shld", "shrd"],
    &["setc", "seto"],
    &["%rax", "%rcx", "%rdx", "%rsi", "%rdi", "%r8", "%r9", "%r10", "%r11", "%rbx", "%rbp", "%r12", "%rsp"],
];

/// `line` with one word changed, in every way.
fn variants(line: &str) -> Vec<String> {
    let mut all = Vec::new();
    let mut start = 0;
    for word in line.split([' ', ',', '(', ')', '$']) {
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
    let first = lines.iter().position(|line| line.starts_with("BEGIN(")).unwrap();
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

/// Returns how many mutants were accepted and how many there were.
fn assert_accepted_mutants_are_right(functions: &[Function]) -> (usize, usize) {
    let (mut merged, mut subjects, mut total) = (limbsmith_check::x86::PRELUDE.to_owned(), Vec::new(), 0);
    for function in functions {
        for mutant in mutants(&text_of(std::slice::from_ref(function), &quick())) {
            total += 1;
            if verify(&mutant, "f", &[function]).is_ok() {
                let body = &mutant[mutant.find("\nBEGIN(").unwrap()..];
                merged += &body.replace("(f_", &format!("(m{total}_")).replace(".L", &format!(".Lm{total}"));
                subjects.push((format!("m{total}_{}", function.name), function));
            }
        }
    }
    assert_eq!(runner::disagreements(&[&merged], &subjects), Vec::<String>::new());
    (subjects.len(), total)
}

#[test]
fn no_wrong_mutant_of_made_up_kernels_is_accepted() {
    let functions: Vec<_> = (0..8).map(kernels::random).collect();
    let (accepted, total) = assert_accepted_mutants_are_right(&functions);
    assert!(total > 2000 && accepted > 100 && accepted < total / 5, "{accepted} of {total}");
}

#[test]
fn no_wrong_mutant_of_real_kernels_is_accepted() {
    let functions = kernels::real(&(pow2(127) - 25), &["mul", "sqr", "add", "sub", "half"]);
    let (accepted, total) = assert_accepted_mutants_are_right(&functions);
    assert!(total > 5000 && accepted > 100 && accepted < total / 5, "{accepted} of {total}");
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
        "ret",
        "mov 010(%rsi), %r15",
        "mov %rax, -8(%rsp)",
        "mov %rax, .Lk0(%rip)",
        "mov 32(%rsi), %rax",
        "lea 8(%rsp), %rsp",
        "RESERVE(8)",
        "RESERVE(800000000000)",
        "CONSTANTS()",
        "BEGIN(f_mul4)",
    ];
    for added in in_code {
        assert!(verdict("    adcx", &format!("{added}\n    adcx")).0.is_err(), "{added}");
    }
    let elsewhere = [
        ("CONSTANTS()", ""),
        ("CONSTANTS()", "CONSTANTS()\n.data"),
        ("CONSTANTS()", "CONSTANTS()\n.Lk0: .quad 1"),
        ("CONSTANTS()", "BEGIN(f_other)\nret\nEND(f_other)\nCONSTANTS()"),
        ("CONSTANTS()", "BEGIN(f_mul4)\nret\nEND(f_mul4)\nCONSTANTS()"),
        (".quad 0x", ".long 0x"),
        (".quad 0x", ".quad 1 + 0x"),
        ("END(f_mul4)", "END(f_other)"),
    ];
    for (old, new) in elsewhere {
        assert!(verdict(old, new).0.is_err(), "{new}");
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
