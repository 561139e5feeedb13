//! `use`: finds the specs that one needs, and joins their declarations.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Source, Span, nearest, quoted};
use crate::syntax::ast::{Decl, DeclKind, SymbolKind};
use crate::syntax::{self, with_parser_stack};

/// The most files in one spec.
const MAX_FILES: usize = 64;

/// Where the text of other specs comes from.
pub struct Library<'a> {
    pub built_ins: &'a [(&'a str, &'a str)],
    /// Reads and decodes a file.
    pub read: &'a mut dyn FnMut(&Path) -> io::Result<String>,
}

/// Adds to a source of one file all that it uses, each once.
pub fn gather(mut source: Source, library: &mut Library) -> Result<Source, Diagnostic> {
    match add_used(&mut source, &mut vec![0], library) {
        Ok(()) => Ok(source),
        Err((span, message, help)) => {
            Err(Diagnostic::error(message).with_label(&Arc::new(source), span, "").with_help(help))
        }
    }
}

/// `chain` is a file's index after those of the files that led to it.
fn add_used(
    source: &mut Source,
    chain: &mut Vec<usize>,
    library: &mut Library,
) -> Result<(), (Span, String, String)> {
    let user = chain[chain.len() - 1];
    for (span, spec, is_file) in uses_in(source, user) {
        let refuse = |message: String, help: &str| (span, message, help.to_owned());
        let path = beside(&source.files[user].name, &spec);
        let name = if is_file { path.to_string_lossy().into_owned() } else { format!("<{spec}>") };
        let known = source.files.iter().position(|file| beside("", &file.name) == Path::new(&name));
        source.uses.push((span, known.unwrap_or(source.files.len())));
        match known {
            Some(file) if chain.contains(&file) => {
                return Err(refuse(
                    format!("{} uses itself", quoted(&spec)),
                    "put what the specs share in a file that uses neither",
                ));
            }
            Some(_) => continue,
            None if source.files.len() == MAX_FILES => {
                return Err(refuse(
                    "this spec uses too many files".into(),
                    &format!("the limit is {MAX_FILES}"),
                ));
            }
            None => {}
        }
        let text = if !is_file {
            let meant = nearest(&spec, library.built_ins.iter().map(|(name, _)| *name));
            let help = meant.map_or(
                "a file goes in double quotes; `puzzle-run list` shows the built-in puzzles".into(),
                |name| format!("did you mean `{name}`?"),
            );
            let found = library.built_ins.iter().find(|(name, _)| *name == spec);
            found
                .ok_or_else(|| {
                    refuse(format!("no built-in puzzle is called {}", quoted(&spec)), &help)
                })?
                .1
                .to_owned()
        } else if path.extension().is_some_and(|extension| extension == "puzzle") {
            (library.read)(&path).map_err(|error| {
                refuse(
                    format!("cannot read {}: {error}", quoted(&name)),
                    "the path starts from the folder of this file",
                )
            })?
        } else {
            return Err(refuse(
                "`use` reads only `.puzzle` files".into(),
                "give the file's whole name; a built-in puzzle needs no quotes",
            ));
        };
        chain.push(source.files.len());
        source.add(&name, &text);
        add_used(source, chain, library)?;
        chain.pop();
    }
    Ok(())
}

fn uses_in(source: &Source, file: usize) -> Vec<(Span, String, bool)> {
    let span = source.files[file].span;
    let opens_with_use = |part: &str| {
        part.trim_start()
            .strip_prefix("use")
            .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
    };
    if !span.of(&source.text).split(['\n', ';']).any(opens_with_use) {
        return Vec::new();
    }
    with_parser_stack(|| {
        let text = syntax::fold_blank_lines(&source.text);
        let decls = syntax::parse(&text, [span].into_iter()).decls.into_iter();
        decls
            .filter_map(|decl| {
                if let DeclKind::Use { spec, is_file } = decl.kind {
                    Some((decl.span, spec, is_file))
                } else {
                    None
                }
            })
            .collect()
    })
}

/// A path that starts from the folder of a file, without needless `.` and `..`.
fn beside(file: &str, path: &str) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in Path::new(file).parent().unwrap_or(Path::new("")).join(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}

/// Puts the declarations of each used file in the place of its first `use`, less its levels. Where
/// the using file declares the same thing, its own declaration takes that place.
pub fn joined<'s>(decls: Vec<Decl<'s>>, source: &Source) -> Vec<Decl<'s>> {
    let mut files: Vec<Vec<Decl>> = source.files.iter().map(|_| Vec::new()).collect();
    decls.into_iter().for_each(|decl| files[source.file_index(decl.span.start)].push(decl));
    (0..files.len()).flat_map(|file| take_file(&mut files, file, source)).collect()
}

fn take_file<'s>(files: &mut [Vec<Decl<'s>>], file: usize, source: &Source) -> Vec<Decl<'s>> {
    let used_by = |decl: &Decl| {
        source.uses.iter().find(|(span, _)| *span == decl.span).map(|&(_, file)| file)
    };
    let own = std::mem::take(&mut files[file]);
    if !own.iter().any(|decl| used_by(decl).is_some()) {
        return own;
    }
    let mut places = foldhash::HashMap::<_, Vec<usize>>::default();
    own.iter()
        .enumerate()
        .for_each(|(place, decl)| places.entry(subject(decl)).or_default().push(place));
    let (mut own, mut all): (Vec<_>, _) = (own.into_iter().map(Some).collect(), Vec::new());
    for place in 0..own.len() {
        let Some(decl) = own[place].take() else { continue };
        let Some(used) = used_by(&decl) else {
            all.push(decl);
            continue;
        };
        for other in take_file(files, used, source) {
            match subject(&other).and_then(|subject| places.get(&Some(subject))) {
                Some(places) => all.extend(places.iter().filter_map(|&place| own[place].take())),
                None if matches!(other.kind, DeclKind::Level(_)) => {}
                None => all.push(other),
            }
        }
    }
    all
}

/// What a declaration settles, if another could settle it in its place.
fn subject(decl: &Decl) -> Option<(&'static str, String)> {
    let (sort, name) = match &decl.kind {
        DeclKind::Tile(tile) => ("name", tile.name.text),
        DeclKind::Piece(piece) => ("name", piece.name.text),
        DeclKind::Group(name, _) | DeclKind::Enum(name, _) | DeclKind::Param(name, _) => {
            ("name", name.text)
        }
        DeclKind::Var(var) => ("name", var.name.text),
        DeclKind::Def(def) => ("name", def.name.text),
        DeclKind::Rule(rule) => ("rule", rule.name.text),
        DeclKind::Move(play) => ("move", play.name.text),
        DeclKind::Glyph(symbol, _) | DeclKind::Alias(symbol, _) => {
            return Some((
                "glyph",
                match symbol.kind {
                    SymbolKind::Char(glyph) => glyph.to_string(),
                    SymbolKind::Number(glyph) => glyph.to_string(),
                },
            ));
        }
        DeclKind::Win(_) => ("win", ""),
        other => (super::declare::only_one(other)?, ""),
    };
    Some((sort, name.to_owned()))
}
