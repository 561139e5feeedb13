//! Opening files, and writing them whole or not at all.

use std::fs::{self, File};
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use puzzle_run::workbench::review::SNAPSHOT_MARK;
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use super::console;
use super::exit::Failure;
use super::interrupt::Abandonable;

pub const STANDARD_INPUT: &str = "-";

/// How much of a file is read to tell its kind.
const HEAD_BYTES: u64 = 4096;
/// The largest file that is read in order to be rewritten.
const MAX_WHOLE_BYTES: u64 = 1 << 26;

/// A kind of file that a command writes.
#[derive(Clone, Copy)]
pub enum Kind {
    Svg,
    Gif,
    Dot,
    Snapshot,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Svg => "an SVG picture",
            Self::Gif => "a GIF picture",
            Self::Dot => "a Graphviz graph",
            Self::Snapshot => "a snapshot of `puzzle-run test`",
        }
    }

    /// Whether a file of this kind begins so.
    fn begins(self, head: &str) -> bool {
        let text = head.trim_start_matches('\u{feff}').trim_start();
        match self {
            Self::Svg => {
                let root = text.split('<').skip(1).find(|tag| !tag.starts_with(['?', '!']));
                let name = root.and_then(|tag| tag.split([' ', '\t', '\r', '\n', '/', '>']).next());
                text.starts_with('<') && name == Some("svg")
            }
            Self::Snapshot => text.starts_with(SNAPSHOT_MARK),
            Self::Gif => head.starts_with("GIF87a") || head.starts_with("GIF89a"),
            // The graph's name is quoted, or a word, or left out.
            Self::Dot => text.strip_prefix("digraph").is_some_and(|rest| {
                let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
                let rest = rest.trim_start();
                rest.starts_with('"')
                    || rest.trim_start_matches(is_in_name).trim_start().starts_with('{')
            }),
        }
    }
}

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

/// The bytes of a file, after the name that messages give it.
pub fn read_whole(path: &Path) -> Result<(String, Vec<u8>), Failure> {
    let ((name, file), mut bytes) = (open(path)?, Vec::new());
    file.take(MAX_WHOLE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| cannot("read", path, &error))?;
    if bytes.len() as u64 > MAX_WHOLE_BYTES {
        return Err(Failure::new(format!(
            "`{name}` is past the limit of {} MiB",
            MAX_WHOLE_BYTES >> 20
        )));
    }
    Ok((name, bytes))
}

/// The paths, with each folder replaced by the `.puzzle` files below it that are not hidden.
pub fn specs(paths: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
    let mut specs = Vec::new();
    for path in paths {
        let known = specs.len();
        if !path.is_dir() {
            specs.push(path.clone());
            continue;
        }
        let is_shown = |it: &walkdir::DirEntry| {
            it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_shown) {
            let found = entry.map_err(|error| cannot("read", path, &error.into()))?.into_path();
            specs.extend(
                Some(found).filter(|it| it.extension() == Some("puzzle".as_ref()) && it.is_file()),
            );
        }
        if specs.len() == known {
            return Err(Failure::new(format!("there is no .puzzle file in `{}`", path.display())));
        }
    }
    Ok(specs)
}

/// Whether something has been piped or redirected to standard input, as far as can be told
/// without waiting for it.
pub fn is_input_waiting() -> bool {
    known_bytes(Path::new(STANDARD_INPUT)) > 0
}

/// How much a file or standard input holds, as far as can be told without waiting for it.
pub fn known_bytes(path: &Path) -> u64 {
    if path != Path::new(STANDARD_INPUT) {
        return path.metadata().map_or(0, |metadata| metadata.len());
    }
    #[cfg(unix)]
    if !io::stdin().is_terminal() {
        return rustix::io::ioctl_fionread(io::stdin()).unwrap_or(0);
    }
    0
}

/// Writes a file, or replaces one that [may be](check_replaceable). If that fails, what was there
/// before is untouched.
pub fn write_whole(path: &Path, kind: Kind, contents: &[u8]) -> Result<(), Failure> {
    check_replaceable(path, kind)?;
    put_in_place(path, contents)
}

/// Replaces a user's file, if it still holds what was read from it and is not read-only.
pub fn rewrite(path: &Path, old: &[u8], new: &[u8]) -> Result<(), Failure> {
    let why = match fs::metadata(path).map_err(|error| cannot("write", path, &error))? {
        it if !it.is_file() => "is not an ordinary file",
        it if it.permissions().readonly() => "is read-only",
        _ if read_whole(path)?.1 != old => "has changed since it was read",
        _ => {
            File::options()
                .write(true)
                .open(path)
                .map_err(|error| cannot("write", path, &error))?;
            return put_in_place(path, new);
        }
    };
    Err(Failure::with_help(format!("`{}` {why}", path.display()), "it is left as it is"))
}

fn put_in_place(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    let written = match fs::metadata(path) {
        // A device or a pipe must not be replaced by a file.
        Ok(old) if !old.is_file() => fs::write(path, contents),
        Ok(old) => fs::canonicalize(path).and_then(|target| {
            let draft = draft(&target, contents)?;
            // Only some users may give a file to its old owner, and for the others it stays their own.
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
            }
            draft.as_file().set_permissions(old.permissions())?;
            draft.persist(target)?;
            Ok(())
        }),
        Err(_) => draft(path, contents)
            .and_then(|draft| draft.persist(path).map(drop).map_err(Into::into)),
    };
    written.map_err(|error| cannot("write", path, &error))
}

/// Refuses to write over a file that is read-only, or that holds anything but this kind of output.
pub fn check_replaceable(path: &Path, kind: Kind) -> Result<(), Failure> {
    let Some(old) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else { return Ok(()) };
    let refuse = |why: &str| {
        let message = format!("`{}` {why}", path.display());
        Err(Failure::with_help(message, "it is left as it is; choose another name"))
    };
    if old.permissions().readonly() {
        return refuse("is read-only");
    }
    // A rename asks only for leave to write to the folder, so the file itself is asked here.
    let mut head = Vec::new();
    (File::options().read(true).write(true).open(path))
        .and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head))
        .map_err(|error| cannot("write", path, &error))?;
    if head.is_empty() || kind.begins(&String::from_utf8_lossy(&head)) {
        return Ok(());
    }
    refuse(&format!("exists, and is not {}", kind.name()))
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
