//! Puts Fiat-Crypto's names and signatures on printed Go. Our types are then plain arrays, so pointers convert freely.

use limbsmith_ir::facade::{Entry, Facade, Formal, Kind};
use limbsmith_ir::{Encoding, Mode, Storage, Type};
use limbsmith_prove::Proved;

use super::data::spelling;
use super::file;
use super::package::{Package, lowered};
use crate::facade::{describe, describe_alias, preface};
use crate::lines::Lines;
use crate::tree::camel_case;

/// The whole file, which ends with `arithmetic`. Only Fiat has an interface in Go.
pub(super) fn print(
    proved: &Proved,
    facade: &Facade,
    package: &Package,
    introduction: &[String],
    arithmetic: &str,
) -> String {
    let (module, mut out) = (proved.module(), Lines::go(0));
    let printer = Printer { proved, package, word: format!("uint{}", module.main_field().element.bits) };
    let [unsigned, signed] = ["uint1", "int1"].map(|name| printer.name(name, false));
    out.line(format!(
        "// {unsigned} is 0 or 1.\ntype {unsigned} uint64\n\n// {signed} is 0 or -1.\ntype {signed} int64"
    ));
    for alias in &facade.aliases {
        let (name, [summary, bounds]) = (printer.name(&alias.name, true), describe_alias(module, alias));
        out.gap();
        out.comment("//", &[format!("{name} is {} {bounds}", lowered(&summary))]);
        out.line(format!("type {name} [{}]{}", alias.encoding.limbs.len(), printer.word));
    }
    facade.entries.iter().for_each(|entry| printer.function(entry, &mut out));
    out.paragraph(arithmetic);

    // The last two paragraphs are the licence, which every file opens with.
    let preface = preface(module, facade, introduction);
    let documentation: Vec<&str> = preface[..preface.len() - 2].iter().map(String::as_str).collect();
    if package.prefix.is_none() {
        return file::first(&package.name, &documentation, &out.finish());
    }
    let mut remarks = Lines::go(0);
    remarks.comment("//", &documentation);
    file::further(&remarks.finish(), &package.name, &out.finish())
}

struct Printer<'a> {
    proved: &'a Proved,
    package: &'a Package,
    word: String,
}

impl Printer<'_> {
    /// In a shared package each name has the field's prefix, and so none is exported.
    fn name(&self, name: &str, is_exported: bool) -> String {
        match &self.package.prefix {
            Some(prefix) => prefix.clone() + &camel_case(name),
            None if is_exported => camel_case(name),
            None => lowered(&camel_case(name)),
        }
    }

    fn declare(&self, Formal { name, mode, kind, .. }: &Formal) -> String {
        let ty = match kind {
            Kind::Named(alias) | Kind::Optional(alias) => self.name(alias, true),
            Kind::Limbs(count) => format!("[{count}]{}", self.word),
            Kind::Bytes(count) => format!("[{count}]uint8"),
            Kind::Bit => self.name("uint1", false),
            _ => self.word.clone(),
        };
        format!("{name} {}{ty}", if kind.is_scalar() && *mode == Mode::In { "" } else { "*" })
    }

    fn function(&self, entry: &Entry, out: &mut Lines) {
        let call = &entry.calls(self.proved.module()).expect("the prover has bound each entry")[0];
        // Fiat keeps its operations on single words within the package.
        let is_exported = !entry.formals.iter().all(|formal| formal.kind.is_scalar());
        let name = self.name(&entry.name(), is_exported);
        let parameters: Vec<String> = entry.formals.iter().map(|formal| self.declare(formal)).collect();
        out.gap();
        out.comment("//", &[format!("{name}: {}", describe(self.proved, entry))]);
        out.open(format!("func {name}({})", parameters.join(", ")));

        let (mut result, mut arguments, mut stores) = (String::new(), Vec::new(), Vec::new());
        for (param, formals) in &call.arguments {
            let (Formal { name, kind, .. }, ty) = (formals[0], spelling(&self.package.names, &param.ty));
            match &param.ty {
                word if word.is_word() && param.mode == Mode::Out => result = format!("*{name} = "),
                word if word.is_word() => {
                    arguments.push(if *kind == Kind::Word { name.clone() } else { format!("{ty}({name})") })
                }
                _ if kind.is_scalar() => {
                    out.line(format!("var words {ty}"));
                    arguments.push("&words".into());
                    stores.extend(formals.iter().enumerate().map(|(i, formal)| match formal.kind {
                        Kind::Bit => format!("*{} = {}(words[{i}] & 1)", formal.name, self.name("uint1", false)),
                        _ => format!("*{} = words[{i}]", formal.name),
                    }));
                }
                Type::Number(Encoding { storage: Storage::Struct(_), .. }) => {
                    arguments.push(format!("(*{ty})({name})"))
                }
                _ => arguments.push(name.clone()),
            }
        }
        out.line(format!("{result}{}({})", self.package.names.function(&call.callee.name), arguments.join(", ")));
        stores.iter().for_each(|store| out.line(store));
        out.close();
    }
}
