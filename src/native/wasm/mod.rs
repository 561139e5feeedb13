//! Turns scalar code into a WebAssembly module, for a library that itself runs as WebAssembly.
//!
//! The module imports the library's memory and its table of functions, and writes its entries into
//! that table. So its addresses are the library's own, and each calls the other with no help from
//! the host, which is needed only to instantiate it.

mod body;
mod locals;
mod nesting;

use std::sync::OnceLock;

use wasm_encoder::ValType::{I32, I64};
use wasm_encoder::{
    CodeSection, ConstExpr, ElementSection, Elements, FunctionSection, GlobalType, ImportSection,
    MemoryType, Module, RefType, TableType, TypeSection, ValType,
};

use super::runtime::EntryFunction;
use super::scalar::Function;

static LINKER: OnceLock<Linker> = OnceLock::new();

/// What the host does for compiled rules.
pub struct Linker {
    /// Finds `entries` free places in a row in the table, and instantiates a module with the imports
    /// `engine.memory`, `engine.table` and, as `engine.first`, the first of those places. It gives
    /// that place, or none if the module is refused.
    pub link: fn(module: &[u8], entries: usize) -> Option<usize>,
    /// Hears that the places of a module are free again.
    pub unlink: fn(first: usize, entries: usize),
}

/// Lets rules be compiled. Only the first call counts, and until then they are interpreted.
///
/// # Safety
///
/// The linker does what its fields say, with the memory and the table of this very instance.
pub unsafe fn set_linker(linker: Linker) {
    LINKER.get_or_init(|| linker);
}

/// Functions in the table, which leave it when this is dropped.
pub struct Code {
    linker: &'static Linker,
    first: usize,
    pub entries: Vec<EntryFunction>,
}

impl Drop for Code {
    fn drop(&mut self) {
        (self.linker.unlink)(self.first, self.entries.len());
    }
}

/// The types of the functions that a module has or calls, in the order of its type section.
#[derive(Clone, Copy)]
enum Signature {
    /// `runtime::poll` has it too.
    Entry,
    Reaction,
    Sort,
    Binary,
}

const SIGNATURES: [(&[ValType], ValType); 4] =
    [(&[I32], I32), (&[I64; 5], I64), (&[I32; 3], I32), (&[I64; 2], I64)];

pub fn emit(functions: &[Function]) -> Result<Code, String> {
    let linker = LINKER.get().ok_or("the host links no modules")?;
    let entries = (0..).zip(functions).filter(|(_, function)| function.is_entry());
    let entries: Vec<u32> = entries.map(|(index, _)| index).collect();
    let first = (linker.link)(&module(functions, &entries)?, entries.len())
        .ok_or("the host refuses the module")?;
    let entries = (first..first + entries.len()).map(|place| {
        // SAFETY: A pointer to a function is its place in the table, and the linker has put one
        // there that takes an address and returns one.
        unsafe { std::mem::transmute::<usize, EntryFunction>(place) }
    });
    Ok(Code { linker, first, entries: entries.collect() })
}

fn module(functions: &[Function], entries: &[u32]) -> Result<Vec<u8>, String> {
    let mut types = TypeSection::new();
    for (params, result) in SIGNATURES {
        types.ty().function(params.iter().copied(), [result]);
    }
    let (minimum, maximum, shared) = (0, None, false);
    let memory = MemoryType { minimum, maximum, shared, memory64: false, page_size_log2: None };
    let table =
        TableType { minimum, maximum, shared, element_type: RefType::FUNCREF, table64: false };
    let first = GlobalType { val_type: I32, mutable: false, shared };
    let mut imports = ImportSection::new();
    imports.import("engine", "memory", memory);
    imports.import("engine", "table", table);
    imports.import("engine", "first", first);
    let mut elements = ElementSection::new();
    elements.active(None, &ConstExpr::global_get(0), Elements::Functions(entries.into()));

    let (mut declarations, mut code) = (FunctionSection::new(), CodeSection::new());
    for function in functions {
        let signature = if function.is_entry() { Signature::Entry } else { Signature::Reaction };
        declarations.function(signature as u32);
        code.function(&body::of(function)?);
    }
    let mut module = Module::new();
    module.section(&types).section(&imports).section(&declarations);
    module.section(&elements).section(&code);
    Ok(module.finish())
}
