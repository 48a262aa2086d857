//! The help of every command, as a page of the manual.

use clap::Command;

pub fn markdown(mut root: Command) -> String {
    root.build();
    let note = "`hack/generate` writes this page from each command's `--help`. [Using the command line](command-line.md) has what all share.";
    format!(
        "# Commands and flags\n\n{note}\n{}",
        String::from_iter(root.get_subcommands_mut().map(|it| section(it, "")))
    )
}

fn section(command: &mut Command, parent: &str) -> String {
    let name = format!("{parent}{}", command.get_name());
    if command.is_hide_set() || command.get_name() == "help" {
        return String::new();
    }
    // The flags for access are the same everywhere.
    let is_shared =
        |it: &clap::Arg| it.get_help_heading() == Some("Access") || ["help", "version"].contains(&it.get_id().as_str());
    let help = command
        .clone()
        .mut_args(|it| if is_shared(&it) { it.hide(true) } else { it.hide_env_values(true) })
        .render_help()
        .to_string();
    let lines = String::from_iter(help.lines().map(|line| format!("{}\n", line.trim_end())));
    let own = format!("\n## `{name}`\n\n```text\n{lines}```\n");
    own + &String::from_iter(command.get_subcommands_mut().map(|it| section(it, &format!("{name} "))))
}
