//! Refuses a name in `--only` that the API lacks.

use limbsmith_ir::Module;

use crate::error::Error;
use crate::recipe::Recipe;

pub(super) fn confirm_names(module: &Module, recipe: &Recipe) -> Result<(), Error> {
    let exported = module.functions.iter().filter(|function| function.exported).map(|function| &*function.name);
    let entries = module.facade.iter().flat_map(|facade| &facade.entries).map(|entry| &*entry.name);
    let known: Vec<&str> = exported.chain(entries).collect();
    let Some(unknown) = recipe.options.only.iter().find(|name| !known.contains(&name.as_str())) else { return Ok(()) };

    let prefix = module.facade.as_ref().map_or(format!("{}_", recipe.name), |facade| facade.prefix());
    let bare = unknown.strip_prefix(&prefix).unwrap_or(unknown).to_lowercase();
    let help = match known.iter().map(|name| (strsim::osa_distance(name, &bare), name)).min() {
        _ if unknown.is_empty() || unknown.contains([' ', ';']) => "put one comma between each two names".into(),
        Some((0 | 1, nearest)) => format!("did you mean `{nearest}`?"),
        _ => format!("the functions are {}", known.join(", ")),
    };
    Err(Error::Options(format!("--only: there is no function `{unknown}`; {help}")))
}
