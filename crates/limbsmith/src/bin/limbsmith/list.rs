//! `list`: the registries, as tables.

use limbsmith::Target;
use serde_json::{Value, json};

use crate::render;
use crate::show::{abridge, table};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Topic {
    /// The primes that have names
    Presets,
    /// The curves that have names
    Curves,
    /// The values of --strategy, --product, --reduction and --carry
    Strategies,
    /// The values of --target
    Targets,
}

pub fn list(topic: Topic, json: bool) -> String {
    let (heading, items): (&[&str], Vec<(Value, Vec<String>)>) = match topic {
        Topic::Presets => (&["name", "prime", "also"], limbsmith::presets().iter().map(preset).collect()),
        Topic::Curves => {
            (&["name", "form", "prime", "equation", "also"], limbsmith::named_curves().iter().map(curve).collect())
        }
        Topic::Strategies => (&["option", "name", ""], limbsmith::methods().into_iter().map(method).collect()),
        Topic::Targets => (&["name", "runs here", ""], Target::ALL.iter().map(target).collect()),
    };
    let (objects, rows): (Vec<_>, Vec<_>) = items.into_iter().unzip();
    render(json, &objects, |_| table(heading, &rows))
}

fn preset(preset: &limbsmith::Preset) -> (Value, Vec<String>) {
    let object = json!({ "name": preset.name, "expression": preset.expression, "aliases": preset.aliases });
    (object, vec![preset.name.into(), abridge(preset.expression, 40), preset.aliases.join(", ")])
}

fn curve(named: &limbsmith::NamedCurve) -> (Value, Vec<String>) {
    let (curve, aliases) = (named.curve(), named.aliases);
    let (name, form, prime, equation) = (named.name, curve.form().name(), curve.prime().to_string(), curve.equation());
    let object = json!({ "name": name, "form": form, "expression": prime, "equation": equation, "aliases": aliases });
    (object, vec![name.into(), form.into(), abridge(&prime, 34), equation, aliases.join(", ")])
}

fn method(method: limbsmith::report::Method) -> (Value, Vec<String>) {
    (json!(method), vec![format!("--{}", method.option), method.name, method.summary])
}

fn target(target: &Target) -> (Value, Vec<String>) {
    let object = json!({ "name": target.name(), "runs_here": target.runs_here(), "summary": target.summary() });
    (object, vec![target.name().into(), if target.runs_here() { "yes" } else { "no" }.into(), target.summary().into()])
}
