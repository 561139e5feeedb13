//! Opening files, and writing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use super::console;
use super::exit::Failure;
use super::interrupt::Abandonable;

pub const STANDARD_INPUT: &str = "-";

/// A file, or standard input for `-`, with the name that messages give it.
pub fn open(path: &Path) -> Result<(String, Box<dyn Read + Send>), Failure> {
    if path == Path::new(STANDARD_INPUT) {
        if io::stdin().is_terminal() {
            console::message("Reading what you type; end the input with Ctrl-D.\n");
        }
        return Ok(("<stdin>".into(), Box::new(Abandonable(io::stdin()))));
    }
    let file = File::open(path).map_err(|error| cannot("read", path, &error))?;
    Ok((path.display().to_string(), Box::new(Abandonable(file))))
}

/// Whether something has been piped or redirected to standard input, as far as can be told
/// without waiting for it.
pub fn is_input_waiting() -> bool {
    #[cfg(unix)]
    if !io::stdin().is_terminal() {
        return rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|bytes| bytes > 0);
    }
    false
}

/// Writes a file, or replaces it. If that fails, what was there before is untouched.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    let written = match fs::metadata(path) {
        // A device or a pipe must not be replaced by a file.
        Ok(old) if !old.is_file() => fs::write(path, contents),
        Ok(old) => fs::canonicalize(path).and_then(|target| {
            let draft = draft(&target, contents)?;
            draft.as_file().set_permissions(old.permissions())?;
            draft.persist(target)?;
            Ok(())
        }),
        Err(_) => draft(path, contents)
            .and_then(|draft| draft.persist(path).map(drop).map_err(Into::into)),
    };
    written.map_err(|error| cannot("write", path, &error))
}

/// Refuses to write a result over the spec or the levels that it comes from.
pub fn check_not_input(output: &Path, spec: &Path, levels: Option<&Path>) -> Result<(), Failure> {
    let Ok(target) = fs::canonicalize(output) else { return Ok(()) };
    let is_target = |input: &Path| fs::canonicalize(input).is_ok_and(|input| input == target);
    if target.is_file() && (is_target(spec) || levels.is_some_and(is_target)) {
        let message = format!("`{}` is an input of this command", output.display());
        return Err(Failure::with_help(message, "it is left as it is; choose another name"));
    }
    Ok(())
}

/// Writes a file that must not exist yet.
pub fn write_new(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    match draft(path, contents).and_then(|draft| Ok(draft.persist_noclobber(path)?)) {
        Ok(_) => Ok(()),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Err(Failure::with_help(
            format!("`{}` already exists", path.display()),
            "it is left as it is; choose another name",
        )),
        Err(error) => Err(cannot("write", path, &error)),
    }
}

/// The contents in a temporary file beside `path`, from where a rename puts them in place.
fn draft(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // `create_new` gives the permissions of an ordinary file, where the default would be private.
    let mut draft = tempfile::Builder::new()
        .make_in(folder.unwrap_or(Path::new(".")), |path| File::create_new(path))?;
    draft.write_all(contents)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

pub fn cannot(action: &str, path: &Path, error: &io::Error) -> Failure {
    let reason = error.to_string();
    let reason = reason.split(" (os error").next().unwrap_or_default().to_lowercase();
    Failure::new(format!("cannot {action} `{}`: {reason}", path.display()))
}
