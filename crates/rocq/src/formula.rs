//! Formulas, as `Formula.v` has them.

use limbsmith_ir::formula::{Formula, Slot};
use limbsmith_ir::{Function, Mode, Module, Param, Type};

use crate::contract::{Encodings, Signature};
use crate::syntax::{integer, intern, list, long_column, places};

/// A formula and what it may name.
pub struct Writer<'a> {
    pub module: &'a Module,
    /// The functions before it.
    pub earlier: &'a [Function],
    /// What the Rocq names of those functions start with.
    pub scope: &'a str,
    pub params: &'a [Param],
    pub formula: &'a Formula,
}

impl<'a> Writer<'a> {
    /// Adds the definition `code_NAME` to `text`, and returns the names of its callees in their order there.
    pub fn define(&self, text: &mut String, name: &str, encodings: &mut Encodings) -> Result<Vec<String>, String> {
        if self.params.iter().any(|param| param.mode == Mode::InOut || param.ty.numbers().is_empty()) {
            return Err("a formula's parameters are numbers or records, in or out".into());
        }
        let signature = Signature::of(self.params);
        let (mut callees, mut constants, mut calls) = (Vec::new(), Vec::new(), Vec::new());
        for step in &self.formula.steps {
            let callee = self.earlier.iter().find(|function| function.name == step.callee);
            let params = &callee.ok_or_else(|| format!("`{}` is not defined before it", step.callee))?.params;
            if step.arguments.len() != params.len() || params.iter().any(|param| param.encoding().is_none()) {
                return Err(format!("the arguments do not suit `{}`", step.callee));
            }
            let [targets, sources] = [Mode::is_written, Mode::is_read].map(|wanted| {
                let slots = step.arguments.iter().zip(params).filter(|(_, param)| wanted(param.mode));
                let slots = slots.map(|(slot, _)| Self::slot(slot, &signature, &mut constants));
                slots.collect::<Option<Vec<_>>>().map(list).ok_or("a parameter is missing")
            });
            let callee = intern(&mut callees, format!("{}{}", self.scope, step.callee));
            calls.push(format!("Call {callee} {} {} {} {}", targets?, sources?, step.repeat, places(&step.equals)));
        }
        let literals = constants.iter().map(|name| self.literal(name, encodings)).collect::<Result<Vec<_>, _>>()?;
        let temporaries = list(self.formula.locals.iter().map(|(_, encoding)| encodings.name(encoding)));
        let functions = list(callees.iter().map(|callee| format!("function_{callee}")));
        let (literals, apart, calls) = (list(literals), self.apart(&signature), long_column(text, name, &calls));
        *text +=
            &format!("Definition code_{name} := Formula {functions}\n  {temporaries}\n  {literals} {apart} {calls}.\n");
        Ok(callees)
    }

    fn slot(slot: &'a Slot, signature: &Signature, constants: &mut Vec<&'a str>) -> Option<String> {
        match *slot {
            Slot::Local(local) => Some(format!("Temporary {local}")),
            Slot::Constant(ref name) => Some(format!("Literal {}", intern(constants, name))),
            Slot::Param(param, part) => {
                let given = signature.input(param, part).map(|input| format!("Given {input}"));
                given.or_else(|| signature.output(param, part).map(|output| format!("Result {output}")))
            }
        }
    }

    fn literal(&self, name: &str, encodings: &mut Encodings) -> Result<String, String> {
        let constant = self.module.constant(name).ok_or_else(|| format!("there is no constant `{name}`"))?;
        let Type::Number(encoding) = &constant.ty else { return Err(format!("`{name}` is no number")) };
        Ok(format!(
            "({}, {})",
            encodings.name(encoding),
            list(constant.words.iter().map(|&word| integer(&word.into())))
        ))
    }

    /// Two records of one type overlap only field by field.
    fn apart(&self, signature: &Signature) -> String {
        let mut pairs = Vec::new();
        for (written, output) in signature.outputs.iter().enumerate() {
            for (read, input) in signature.inputs.iter().enumerate() {
                if input.part != output.part && self.params[input.param].ty == self.params[output.param].ty {
                    pairs.push(format!("({written}, {read})"));
                }
            }
        }
        list(pairs) + "%N"
    }
}
