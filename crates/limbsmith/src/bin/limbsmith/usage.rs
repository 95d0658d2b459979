//! The first lines that a user of generated Rust or Go writes.

use std::path::Path;

use limbsmith::report::FieldReport;
use limbsmith::{Compat, Language};

/// Each line with its label. C has none here.
pub fn lines(report: &FieldReport, folder: &Path) -> Option<[(&'static str, String); 2]> {
    let name = &report.name;
    if report.compat == Some(Compat::Arkworks) {
        let (path, limbs) = (folder.join(&report.files[0]), report.choice.limbs);
        let field = format!("pub type F = ark_ff::Fp<ark_ff::MontBackend<{name}::Config, {limbs}>, {limbs}>;");
        return Some([("Use", format!("#[path = {path:?}] mod {name};")), ("", field)]);
    } else if let Some(compat) = report.compat {
        let is_source = |file: &&String| !file.ends_with(".h") && !file.ends_with(".json");
        let sources: Vec<&str> = report.files.iter().filter(is_source).map(String::as_str).collect();
        let swap = format!("{} in the place of the file that {} generated", sources.join(" and "), compat.name());
        return Some([("Use", swap), ("", "compare the limbs and R above with that file's".into())]);
    }
    let (import, field, curve) = match report.language {
        Language::Rust => (
            format!("#[path = {:?}] mod {name};", folder.join(&report.files[0])),
            format!("let x = {name}::Fe::from(9_u32);  let y = (x * x).inv();"),
            format!("let mine = {name}::public_key(&secret)?;  let shared = {name}::dh(&secret, peer)?;"),
        ),
        Language::Go => (
            format!("import {name} \"YOUR/MODULE/{}\"", folder.file_name().unwrap_or_default().display()),
            format!("x := new({name}.Element).SetUint32(9);  x.Mul(x, x)"),
            format!("mine, err := {name}.PublicKey(secret);  shared, err := {name}.DH(secret, peer)"),
        ),
        _ => return None,
    };
    Some([("Use", import), ("", if report.curve.is_some() { curve } else { field })])
}
