//! A C compiler, its flags, and a way to run what it makes.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

use crate::{Error, Program};

/// The source files of one field.
#[derive(Clone, Debug)]
pub struct Sources {
    pub folder: PathBuf,
    /// The start of its symbols.
    pub name: String,
    /// Names in the folder. Those that are neither C nor assembly are passed over.
    pub files: Vec<String>,
}

impl Sources {
    /// The files that are compiled.
    pub fn units(&self) -> Vec<PathBuf> {
        let is_unit = |file: &&String| file.ends_with(".c") || file.ends_with(".S");
        // With `./` in front, no folder is taken for an option.
        self.files.iter().filter(is_unit).map(|file| Path::new(".").join(&self.folder).join(file)).collect()
    }
}

/// Object files in a temporary folder.
pub struct Objects {
    pub paths: Vec<PathBuf>,
    _scratch: tempfile::TempDir,
}

#[derive(Clone, Debug)]
pub struct Toolchain {
    /// The compiler, then its flags.
    compiler: Vec<String>,
    /// An emulator and its flags, or nothing.
    runner: Vec<String>,
}

impl Toolchain {
    /// Each text is split as a shell would split it.
    pub fn new(compiler: &str, runner: &str) -> Result<Self, Error> {
        let split = |text| shell_words::split(text).map_err(|error| Error(format!("cannot read `{text}`: {error}")));
        let toolchain = Self { compiler: split(compiler)?, runner: split(runner)? };
        if toolchain.compiler.is_empty() { Err(Error("no compiler is named".into())) } else { Ok(toolchain) }
    }

    /// From `CC`, `CFLAGS` and `LIMBSMITH_RUNNER`. Unless they set a level, the code is optimised with `level`.
    pub fn from_environment(level: &str) -> Result<Self, Error> {
        let variable = |name| env::var(name).ok().filter(|value| !value.trim().is_empty());
        let compiler = format!("{} {}", variable("CC").unwrap_or("cc".into()), variable("CFLAGS").unwrap_or_default());
        let mut toolchain = Self::new(&compiler, &variable("LIMBSMITH_RUNNER").unwrap_or_default())?;
        if !toolchain.compiler.iter().any(|flag| flag.starts_with("-O")) {
            toolchain.compiler.push(level.into());
        }
        // Valgrind before 3.20 stops at the DWARF 5 that Clang writes. The instructions are the same.
        if toolchain.compiler.iter().rfind(|flag| flag.starts_with("-g")).is_some_and(|flag| flag != "-g0") {
            toolchain.compiler.push("-gdwarf-4".into());
        }
        Ok(toolchain)
    }

    /// The emulator and its flags, or nothing.
    pub fn runner(&self) -> &[String] {
        &self.runner
    }

    /// The compiler, then its flags.
    pub(crate) fn words(&self) -> &[String] {
        &self.compiler
    }

    /// The same, with one more flag.
    pub fn with_flag(&self, flag: &str) -> Self {
        Self { compiler: [&self.compiler[..], &[flag.into()]].concat(), runner: self.runner.clone() }
    }

    /// The compiler's own version of a program such as `objdump`.
    pub(crate) fn tool(&self, name: &str) -> String {
        self.ask([format!("-print-prog-name={name}")]).map_or(name.into(), |path| path.trim().into())
    }

    /// Runs the compiler with more arguments.
    pub fn compile(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<(), Error> {
        self.ask(arguments).map(drop)
    }

    /// The same, and returns what it prints.
    pub fn ask(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String, Error> {
        finish(Command::new(&self.compiler[0]).args(&self.compiler[1..]).args(arguments).stdin(Stdio::null()))
    }

    /// Compiles each of `units` by itself.
    pub fn objects(&self, units: &[PathBuf]) -> Result<Objects, Error> {
        let scratch = tempfile::tempdir()?;
        let compile = |(number, unit): (usize, &PathBuf)| {
            let object = scratch.path().join(format!("unit{number}.o"));
            self.compile([Path::new("-c"), Path::new("-o"), &object, unit]).map(|()| object)
        };
        Ok(Objects { paths: units.iter().enumerate().map(compile).collect::<Result<_, _>>()?, _scratch: scratch })
    }

    /// Links `driver` with a field.
    ///
    /// The driver reaches the field through `FIELD(mul)`, `FIELD_MACRO(SECRET_BYTES)`, `FIELD_BYTES` and
    /// `FIELD_HEADER`. If it includes `FIELD_SOURCE`, so that calls inline, that file is not compiled a second time.
    pub fn link(&self, sources: &Sources, driver: &str) -> Result<Program, Error> {
        let mut units = sources.units();
        if driver.contains("#include FIELD_SOURCE") {
            units.retain(|unit| unit.extension() != Some("c".as_ref()));
        }
        self.link_with(sources, units, driver)
    }

    /// `arguments` are the field's sources or objects.
    pub(crate) fn link_with(
        &self,
        sources: &Sources,
        mut arguments: Vec<PathBuf>,
        driver: &str,
    ) -> Result<Program, Error> {
        let Sources { folder, name, .. } = sources;
        let scratch = tempfile::tempdir()?;
        let (main, executable) = (scratch.path().join("limbsmith-driver.c"), scratch.path().join("driver"));
        let upper = name.to_ascii_uppercase();
        let macros = format!(
            "#define FIELD(part) {name}_##part\n#define FIELD_MACRO(part) {upper}_##part\n\
             #define FIELD_BYTES {upper}_BYTES\n\
             #define FIELD_HEADER \"{name}.h\"\n#define FIELD_SOURCE \"{name}.c\"\n"
        );
        fs::write(&main, macros + driver)?;
        arguments.extend([main, "-iquote".into(), folder.clone(), "-o".into(), executable.clone()]);
        self.compile(arguments)?;
        Ok(Program::new(&self.runner, executable, scratch))
    }
}

impl fmt::Display for Toolchain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.compiler.join(" "))
    }
}

pub(crate) fn finish(command: &mut Command) -> Result<String, Error> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command.output().map_err(|error| Error(format!("cannot run `{program}`: {error}")))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        let lines: Vec<&str> = complaint.lines().take(30).collect();
        return Err(Error(format!("`{program}` failed ({})\n{}", output.status, lines.join("\n"))));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
