//! Compiles C into a library, and loads it into this process.

use std::ffi::{CStr, c_char};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::timing::Workload;

const OPTIMISATION: [&str; 2] = ["-O3", "-march=native"];

/// Calls within the library bind directly, as they would in a program.
const LINKING: [&str; 4] = ["-shared", "-fPIC", "-fno-semantic-interposition", "-Wl,-Bsymbolic"];

/// What any driver may include.
const HEADERS: [(&str, &str); 4] = [
    ("chain.h", include_str!("c/chain.h")),
    ("gmp_field.h", include_str!("c/gmp_field.h")),
    ("ladder.h", include_str!("c/ladder.h")),
    ("our_curve.c", include_str!("c/our_curve.c")),
];

/// A file's name and text.
pub type Source = (String, String);

pub struct Compiler {
    program: String,
    flags: Vec<String>,
    version: String,
}

impl Compiler {
    /// `CC`, else `clang-19`, else `cc`. Flags in `CC` come after ours, and so prevail.
    pub fn find() -> Result<Self> {
        match env::var("CC") {
            Ok(command) if !command.trim().is_empty() => Self::new(&command),
            _ => Self::new("clang-19").or_else(|_| Self::new("cc")),
        }
    }

    fn new(command: &str) -> Result<Self> {
        let mut words = command.split_whitespace();
        let program = words.next().context("no compiler is named")?.to_string();
        let flags = OPTIMISATION.into_iter().chain(words).map(String::from).collect();
        let version = output_of(Command::new(&program).arg("--version"))?.lines().next().unwrap_or(command).into();
        Ok(Self { program, flags, version })
    }

    /// A sentence that names the processor and the compiler.
    pub fn conditions(&self) -> String {
        let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let model = cpuinfo.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let processor = model.map_or(env::consts::ARCH, |(_, name)| name.trim());
        format!("Measured on {processor}, with {} and `{}`.", self.version, self.flags.join(" "))
    }

    /// Builds `driver` with any assembly among `files`, and `extra` arguments. It includes the C files itself.
    pub fn load(&self, driver: &str, files: &[Source], extra: &[&str]) -> Result<Library> {
        let scratch = tempfile::tempdir()?;
        let (source, output) = (scratch.path().join("driver.c"), scratch.path().join("driver.so"));
        fs::write(&source, driver)?;
        HEADERS.iter().try_for_each(|(name, text)| fs::write(scratch.path().join(name), text))?;
        let mut command = Command::new(&self.program);
        command.args(&self.flags).args(LINKING).arg(source);
        for (name, text) in files {
            fs::write(scratch.path().join(name), text)?;
            if name.ends_with(".S") {
                command.arg(scratch.path().join(name));
            }
        }
        output_of(command.args(extra).arg("-o").arg(&output))?;
        Library::open(&output)
    }
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run `{program}`"))?;
    ensure!(output.status.success(), "`{program}` failed\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// A loaded library. Each of its workloads is a `void NAME(uint64_t count)`.
pub struct Library(libloading::Library);

impl Library {
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: it was just built from this folder, and loading it runs nothing that has a precondition.
        Ok(Self(unsafe { libloading::Library::new(path) }?))
    }

    pub fn workload(&self, name: &str) -> Result<Workload<'_>> {
        // SAFETY: our libraries give every workload this type, and any count is valid.
        let function = unsafe { self.0.get::<extern "C" fn(u64)>(name.as_bytes()) }?;
        Ok(Box::new(move |count| function(count)))
    }

    /// Calls `const char *NAME(void)`.
    pub fn text(&self, name: &str) -> Result<String> {
        // SAFETY: the drivers give such a function this type, and it returns a static, terminated string.
        let text = unsafe { CStr::from_ptr(self.0.get::<extern "C" fn() -> *const c_char>(name.as_bytes())?()) };
        Ok(text.to_str()?.into())
    }
}
