//! Files that receive a secret. Only their owner can read them.

use std::fs::{File, OpenOptions, Permissions};
use std::io::{Result, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

const MODE: u32 = 0o600;

/// Says whether it is a regular file. A pipe or a terminal is left as it is.
fn restrict(file: &File) -> Result<bool> {
    let is_file = file.metadata()?.is_file();
    if is_file {
        file.set_permissions(Permissions::from_mode(MODE))?;
    }
    Ok(is_file)
}

/// For when the shell has sent the output to a file, which it says.
pub fn restrict_output() -> Result<bool> {
    restrict(&std::io::stdout().as_fd().try_clone_to_owned()?.into())
}

pub fn create(path: &Path) -> Result<File> {
    let file = OpenOptions::new().write(true).create(true).truncate(true).mode(MODE).open(path)?;
    restrict(&file).map(|_| file)
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    create(path)?.write_all(text.as_bytes())
}
