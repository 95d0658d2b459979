//! `completions` and `man`, made from the description of the command line.

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::arguments::Cli;

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "limbsmith", &mut script);
    String::from_utf8_lossy(&script).into()
}

/// One page, with a section for each command.
pub fn man() -> String {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let whole = Man::new(command.clone());
    let mut page = sections(&whole, &[Man::render_title, Man::render_name_section, Man::render_synopsis_section]);
    page += &sections(&whole, &[Man::render_options_section]);
    for command in command.get_subcommands() {
        let parts = [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section];
        let body = sections(&Man::new(command.clone()), &parts).replace(".SH DESCRIPTION", ".PP");
        page += &format!(".SH \"limbsmith {}\"\n{}", command.get_name(), body.replace(".SH ", ".SS "));
        page += &verbatim(command);
    }
    page + ".SH NOTES\n" + &verbatim(&command)
}

type Section = fn(&Man, &mut dyn io::Write) -> io::Result<()>;

fn sections(man: &Man, parts: &[Section]) -> String {
    let mut text = Vec::new();
    parts.iter().for_each(|render| render(man, &mut text).expect("writing to memory cannot fail"));
    String::from_utf8_lossy(&text).into()
}

/// The examples keep their columns.
fn verbatim(command: &clap::Command) -> String {
    let text = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let line = |line: &str| {
        let filling = if line.starts_with(' ') { ".nf" } else { ".fi" };
        format!("{filling}\n\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq"))
    };
    format!(".PP\n{}.fi\n", text.lines().map(line).collect::<String>())
}
