//! Puts another tool's names and signatures on printed C.
//!
//! The source stands alone, as those tools' files do: the core's header, the core's source, and then the wrappers.

use limbsmith_ir::facade::{Call, Entry, Facade, Formal, Kind, Setting, Tool};
use limbsmith_ir::{Encoding, Mode, Module, Param, Storage, Type};
use limbsmith_prove::Proved;

use super::{Files, Options};
use crate::facade::{describe, describe_alias, preface};
use crate::lines::Lines;

/// `options.prefix` names the files alone. The core's symbols get the facade's core prefix.
pub(super) fn print(proved: &Proved, facade: &Facade, options: &Options) -> Files {
    let (module, core) = (proved.module(), facade.core_prefix());
    let inner = Options { prefix: &core, introduction: &[], ..*options };
    let Files { header, source, functions } = super::print_module(module, &|name| proved.status(name), &inner);
    let after_include = source.split_once("\n#include \"").and_then(|(_, rest)| rest.split_once('\n'));
    let body = after_include.map_or(&*source, |(_, body)| body);

    let (printer, preface) = (Printer { proved, module, facade, core }, preface(module, facade, options.introduction));
    let source = printer.before(&preface, &header) + body + &printer.after(options.prefix);
    Files { header: printer.header(&preface), source, functions }
}

struct Printer<'a> {
    proved: &'a Proved,
    module: &'a Module,
    facade: &'a Facade,
    core: String,
}

impl Printer<'_> {
    fn word(&self) -> String {
        match self.facade.tool {
            Tool::Fiat => format!("uint{}_t", self.module.main_field().element.bits),
            Tool::Modarith => "spint".into(),
        }
    }

    fn header(&self, preface: &[String]) -> String {
        let (mut out, guard) = (Lines::c(0), self.facade.macro_name("PROTOTYPES"));
        out.block_comment(preface);
        out.verbatim(&format!("#ifndef {guard}\n#define {guard}\n\n"));
        self.types(&mut out);
        out.verbatim("\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
        for entry in &self.facade.entries {
            out.gap();
            out.block_comment(&[describe(self.proved, entry)]);
            out.line(self.signature(entry) + ";");
        }
        out.verbatim("\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
        out.finish()
    }

    fn before(&self, preface: &[String], core_header: &str) -> String {
        let (mut out, may_alias) = (Lines::c(0), self.facade.macro_name("CORE_MAY_ALIAS"));
        out.block_comment(&[preface, &[String::new(), "That interface is at the end of this file.".into()]].concat());
        out.gap();
        out.block_comment(&["The caller's arrays are used in place, through a struct of one array."]);
        out.verbatim(&format!(
            "#if defined(__GNUC__) || defined(__clang__)\n#define {may_alias} __attribute__((may_alias))\n#else\n\
             #define {may_alias}\n#endif\n\n"
        ));
        let declarations = core_header.split_once("*/\n").map_or(core_header, |(_, rest)| rest);
        out.verbatim(&declarations.replace("typedef struct {", &format!("typedef struct {may_alias} {{")));
        out.finish()
    }

    fn after(&self, name: &str) -> String {
        let (mut out, linkage) = (Lines::c(0), self.facade.macro_name("LINKAGE"));
        out.verbatim("\n");
        self.types(&mut out);
        out.gap();
        let (mut when, mut is_private) = ("included", "defined(__INCLUDE_LEVEL__) && __INCLUDE_LEVEL__ > 0".to_owned());
        // modarith's programs paste its fields into their own files.
        if self.facade.tool == Tool::Modarith {
            let is_pasted = self.facade.macro_name("PASTED");
            out.verbatim(&format!(
                "#ifdef __has_include\n#if !__has_include(\"{name}.h\")\n#define {is_pasted}\n#endif\n#endif\n\n"
            ));
            (when, is_private) =
                ("included, or pasted into another folder,", format!("(({is_private}) || defined({is_pasted}))"));
        }
        out.block_comment(&[format!("The functions below are static where this file is {when} without its header.")]);
        out.verbatim(&format!(
            "#ifndef {linkage}\n#if {is_private} && !defined({})\n\
             #define {linkage} static __inline__\n#else\n#define {linkage}\n#endif\n#endif\n",
            self.facade.macro_name("PROTOTYPES")
        ));
        for entry in &self.facade.entries {
            let calls = entry.calls(self.module).expect("the prover has bound each entry");
            out.gap();
            out.block_comment(&[describe(self.proved, entry)]);
            out.open(format!("{linkage} {}", self.signature(entry)));
            let optional = entry.formals.iter().find(|formal| matches!(formal.kind, Kind::Optional(_)));
            if let (Some(optional), [given, fallback]) = (optional, &calls[..]) {
                out.open(format!("if ({} == NULL)", optional.name));
                self.call(fallback, &mut out);
                out.otherwise();
                self.call(given, &mut out);
                out.close();
            } else {
                self.call(&calls[0], &mut out);
            }
            out.close();
        }
        out.finish()
    }

    /// Both files have these, under one guard.
    fn types(&self, out: &mut Lines) {
        let (guard, prefix, bits) =
            (self.facade.macro_name("TYPES"), self.facade.prefix(), self.module.main_field().element.bits);
        out.verbatim(&format!("#ifndef {guard}\n#define {guard}\n\n#include <stddef.h>\n#include <stdint.h>\n"));
        if self.facade.tool == Tool::Fiat {
            out.verbatim(&format!("\ntypedef unsigned char {prefix}uint1;\ntypedef signed char {prefix}int1;\n"));
            if bits == 64 {
                out.verbatim(&format!(
                    "#ifdef __SIZEOF_INT128__\n__extension__ typedef unsigned __int128 {prefix}uint128;\n\
                     __extension__ typedef signed __int128 {prefix}int128;\n#endif\n"
                ));
            }
            for alias in &self.facade.aliases {
                out.gap();
                out.block_comment(&describe_alias(self.module, alias));
                out.line(format!("typedef {} {prefix}{}[{}];", self.word(), alias.name, alias.encoding.limbs.len()));
            }
        } else {
            out.verbatim("#if __STDC_HOSTED__\n#include <stdio.h> /* modarith's programs count on it. */\n#endif\n\n");
            let double = if bits == 64 { "__" } else { "" };
            out.verbatim(&format!(
                "#define spint uint{bits}_t\n#define sspint int{bits}_t\n#define dpint {double}uint{0}_t\n\
                 #define udpint {double}uint{0}_t\n#define sdpint {double}int{0}_t\n\n",
                2 * bits
            ));
            self.facade.aliases.iter().for_each(|alias| out.block_comment(&describe_alias(self.module, alias)));
        }
        for (name, setting) in &self.facade.settings {
            match setting {
                Setting::Count(count) => out.verbatim(&format!("#define {name} {count}\n")),
                Setting::Flag(true) => out.verbatim(&format!("#ifndef {name}\n#define {name}\n#endif\n")),
                Setting::Flag(false) => {}
            }
        }
        out.verbatim("\n#endif\n");
    }

    fn scalar(&self, kind: &Kind) -> String {
        match kind {
            Kind::Bit => format!("{}uint1", self.facade.prefix()),
            Kind::Signed | Kind::Truth => "int".into(),
            Kind::Unsigned => "unsigned int".into(),
            _ => self.word(),
        }
    }

    fn signature(&self, entry: &Entry) -> String {
        let declare = |Formal { name, mode, kind, .. }: &Formal| {
            let constant = if *mode == Mode::In { "const " } else { "" };
            match (self.facade.tool, kind) {
                _ if kind.is_scalar() => {
                    format!("{} {}{name}", self.scalar(kind), if *mode == Mode::In { "" } else { "*" })
                }
                (Tool::Modarith, Kind::Bytes(_)) => format!("{constant}char *{name}"),
                (_, Kind::Bytes(count)) => format!("{constant}uint8_t {name}[{count}]"),
                (Tool::Fiat, Kind::Limbs(count)) => format!("{constant}{} {name}[{count}]", self.word()),
                (Tool::Fiat, Kind::Named(alias)) => format!("{constant}{}{alias} {name}", self.facade.prefix()),
                _ => format!("{constant}{} *{name}", self.word()),
            }
        };
        let result = entry.formals.iter().find(|formal| formal.returned);
        let list: Vec<String> = entry.formals.iter().filter(|formal| !formal.returned).map(declare).collect();
        let result = result.map_or("void".into(), |formal| self.scalar(&formal.kind));
        format!("{result} {}{}({})", self.facade.prefix(), entry.name(), list.join(", "))
    }

    /// `word` as the type of the scalar `formal`.
    fn converted(&self, formal: &Formal, word: &str) -> String {
        match formal.kind {
            Kind::Word => word.into(),
            Kind::Bit => format!("({})({word} & 1)", self.scalar(&formal.kind)),
            _ => format!("({}){word}", self.scalar(&formal.kind)),
        }
    }

    fn call(&self, call: &Call, out: &mut Lines) {
        let (mut arguments, mut result, mut copies) = (Vec::new(), None, Vec::new());
        for (param, formals) in &call.arguments {
            match (param.encoding().map(|encoding| &encoding.storage), param.mode) {
                (Some(Storage::Scalar), Mode::Out) => result = Some(formals[0]),
                (Some(storage @ Storage::Struct(name)), Mode::Out)
                    if *storage != self.module.main_field().element.storage =>
                {
                    let temporary = format!("{}_words", formals[0].name);
                    out.line(format!("{}_{name} {temporary};", self.core));
                    arguments.push(format!("&{temporary}"));
                    copies.extend(self.copies(formals, &temporary));
                }
                _ => arguments.push(self.argument(param, formals[0])),
            }
        }
        let text = format!("{}_{}({})", self.core, call.callee.name, arguments.join(", "));
        out.line(match result {
            Some(formal) if formal.returned => format!("return {};", self.converted(formal, &text)),
            Some(formal) => format!("*{} = {};", formal.name, self.converted(formal, &text)),
            None => text + ";",
        });
        copies.iter().for_each(|copy| out.line(copy));
    }

    /// The statements that pass the limbs of `temporary` to one array, or each to a word of its own.
    fn copies(&self, formals: &[&Formal], temporary: &str) -> Vec<String> {
        if let Some(count) = self.facade.length(&formals[0].kind) {
            let name = &formals[0].name;
            return vec![format!("for (size_t i = 0; i < {count}; i++) {{ {name}[i] = {temporary}.limb[i]; }}")];
        }
        let copy = |(i, formal): (usize, &&Formal)| {
            format!("*{} = {};", formal.name, self.converted(formal, &format!("{temporary}.limb[{i}]")))
        };
        formals.iter().enumerate().map(copy).collect()
    }

    fn argument(&self, param: &Param, Formal { name, kind, .. }: &Formal) -> String {
        let constant = if param.mode == Mode::In { "const " } else { "" };
        match &param.ty {
            Type::Size if *kind == Kind::Signed => format!("{name} < 0 ? 0 : (size_t){name}"),
            Type::Number(Encoding { storage: Storage::Scalar, bits, .. }) if *kind != Kind::Word => {
                format!("(uint{bits}_t){name}")
            }
            Type::Number(Encoding { storage: Storage::Bytes, .. }) if self.facade.tool == Tool::Modarith => {
                format!("({constant}uint8_t *){name}")
            }
            Type::Number(Encoding { storage: Storage::Struct(own), .. }) => {
                format!("({constant}{}_{own} *){name}", self.core)
            }
            _ => name.clone(),
        }
    }
}
