//! The part of the driver for Go that calls a facade. It joins the package, some of whose names are not exported.

use limbsmith_ir::facade::{Entry, Facade, Formal, Kind};
use limbsmith_ir::{Mode, Module};

use super::{shared_inputs, width};
use crate::conformance::go::camel_case;

/// The function that `driver.go.in` asks for.
pub const CALL: &str = "func call(name string) any {\nreturn subject.DriverCall(name, number() == 1, secretBytes)\n}\n";

const WORDS: &str = "
import \"fmt\"

type driverWord interface{ uint8 | uint32 | uint64 }

func driverRead[W driverWord](words []W, size int, bytes []byte) {
for i, b := range bytes {
words[i/size] |= W(b) << (8 * (i % size))
}
}

func driverPrint[W driverWord](words []W, size int) (text string) {
for i := 0; i < size*len(words); i++ {
text += fmt.Sprintf(\"%02x\", uint8(words[i/size]>>(8*(i%size))))
}
return \" \" + text
}
";

/// A further file for the package that `source` is of.
pub fn calls(module: &Module, facade: &Facade, source: &str) -> String {
    let clause = source.lines().find(|line| line.starts_with("package ")).unwrap_or_default();
    let prefix = source.lines().find_map(|line| line.strip_prefix("type ")?.strip_suffix("Uint1 uint64"));
    let cases: String = facade.entries.iter().map(|entry| case(module, facade, entry, prefix)).collect();
    format!(
        "{clause}\n{WORDS}\nfunc DriverCall(name string, share bool, bytes func() []byte) string {{\n\
         switch name {{\n{cases}}}\npanic(name)\n}}\n"
    )
}

/// In a shared package, each name has the `prefix`.
fn case(module: &Module, facade: &Facade, entry: &Entry, prefix: Option<&str>) -> String {
    let spell = |name: &str, is_exported: bool| match (prefix, camel_case(name)) {
        (None, name) if !is_exported => name[..1].to_ascii_lowercase() + &name[1..],
        (prefix, name) => prefix.unwrap_or_default().to_owned() + &name,
    };
    let (mut read, mut copy, mut arguments, mut answers) = (String::new(), String::new(), Vec::new(), Vec::new());
    for Formal { name, mode, kind, .. } in &entry.formals {
        let (size, count) = (width(module, kind), facade.length(kind).unwrap_or(1));
        read += &format!("{name} := new([{count}]uint{})\n", 8 * size);
        read.extend(mode.is_read().then(|| format!("driverRead({name}[:], {size}, bytes())\n")));
        let scalar = if *kind == Kind::Bit {
            spell("uint1", false)
        } else {
            format!("uint{}", module.main_field().element.bits)
        };
        arguments.push(match kind {
            Kind::Named(alias) => format!("(*{})({name})", spell(alias, true)),
            _ if !kind.is_scalar() => name.clone(),
            _ if *mode == Mode::In => format!("{scalar}({name}[0])"),
            _ => {
                read += &format!("var {name}Word {scalar}\n");
                copy += &format!("{name}[0] = uint64({name}Word)\n");
                format!("&{name}Word")
            }
        });
        answers.extend(mode.is_written().then(|| format!("driverPrint({name}[:], {size})")));
    }
    let share = |(output, input): (&Formal, &Formal)| format!("if share {{\n{} = {}\n}}\n", output.name, input.name);
    let share: String = shared_inputs(facade, entry).into_iter().map(share).collect();
    let function = spell(&entry.name(), !entry.formals.iter().all(|formal| formal.kind.is_scalar()));
    let (name, arguments, answers) = (&entry.name(), arguments.join(", "), answers.join(" + "));
    format!("case \"{name}\":\n{read}{share}{function}({arguments})\n{copy}return {answers}\n")
}
