//! The instructions of one function. Every value is an `i64`, which is cut to 32 bits where it is
//! used as an address or a truth.

use wasm_encoder::BlockType::Empty;
use wasm_encoder::{InstructionSink, MemArg, MemArgTarget, ValType};

use super::Signature;
use super::locals::Locals;
use super::nesting::{Nesting, Scope};
use crate::native::runtime::{self, Header, Status};
use crate::native::scalar::{Access, Bin, Callee, Edge, End, Function, Op, Val};

pub fn of(function: &Function) -> Result<wasm_encoder::Function, String> {
    let nesting = Nesting::of(function)?;
    let Locals { numbers, count } = Locals::of(function, &nesting);
    let mut body = wasm_encoder::Function::new([(2, ValType::I32), (count, ValType::I64)]);
    let params = function.blocks[0].params.len() as u32;
    Emitter {
        function,
        nesting: &nesting,
        locals: numbers.into_iter().map(|number| params + 2 + number).collect(),
        address: params,
        top: params + 1,
        code: body.instructions(),
        open: Vec::new(),
    }
    .run();
    Ok(body)
}

struct Emitter<'a> {
    function: &'a Function,
    nesting: &'a Nesting,
    /// By value.
    locals: Vec<u32>,
    /// Two locals of 32 bits, for work on the trail.
    address: u32,
    top: u32,
    code: InstructionSink<'a>,
    open: Vec<Scope>,
}

impl<'a> Emitter<'a> {
    fn run(mut self) {
        let function = self.function;
        for (index, param) in (0..).zip(&function.blocks[0].params) {
            self.code.local_get(index);
            if function.is_entry() {
                self.code.i64_extend_i32_u();
            }
            self.code.local_set(self.locals[param.0]);
        }
        for (place, &index) in function.order.iter().enumerate() {
            for &scope in self.nesting.opening[place].iter().rev() {
                if scope.is_loop {
                    self.code.loop_(Empty)
                } else {
                    self.code.block(Empty)
                };
                self.open.push(scope);
            }
            function.blocks[index].body.iter().for_each(|&value| self.instruction(value));
            self.end(&function.blocks[index].end, place);
            while self.open.pop_if(|scope| scope.end == place + 1).is_some() {
                self.code.end();
            }
        }
        self.code.unreachable().end();
    }

    fn word(&mut self, value: Val) -> &mut InstructionSink<'a> {
        let value = self.function.original(value);
        match *self.function.op(value) {
            Op::Const(constant) => self.code.i64_const(constant),
            _ => self.code.local_get(self.locals[value.0]),
        }
    }

    fn narrow(&mut self, value: Val) -> &mut InstructionSink<'a> {
        self.word(value).i32_wrap_i64()
    }

    fn instruction(&mut self, value: Val) {
        match *self.function.op(value) {
            Op::Const(_) | Op::Param => unreachable!("it is in no block's body"),
            Op::Same(_) => return,
            Op::Store(access, stored) => return self.store(access, stored),
            Op::UndoableStore(access, stored) => {
                self.trail(access);
                return self.store(access, stored);
            }
            Op::Undo { mark, .. } => return self.undo(mark),
            Op::ReturnIf(condition, result) => {
                self.narrow(condition).if_(Empty);
                self.word(result);
                self.leave().end();
                return;
            }
            Op::Binary(op, a, b) => self.binary(op, a, b),
            Op::CountOnes(word) => self.word(word).i64_popcnt(),
            Op::TrailingZeros(word) => self.word(word).i64_ctz(),
            Op::Select(condition, yes, no) => {
                self.word(yes);
                self.word(no);
                self.narrow(condition).select()
            }
            Op::Load(access) => match (self.address(access), access.array.width) {
                (offset, 1) => self.code.i64_load8_u(at(offset)),
                (offset, 4) => self.code.i64_load32_u(at(offset)),
                (offset, _) => self.code.i64_load(at(offset)),
            },
            Op::Mark => self.workspace().i64_load(header(Header::TrailTop)),
            Op::Call(callee, ref args) => self.call(callee, args),
        };
        self.code.local_set(self.locals[value.0]);
    }

    fn binary(&mut self, op: Bin, a: Val, b: Val) -> &mut InstructionSink<'a> {
        // A choice between the two needs them once more, to compare.
        for _ in 0..=usize::from(matches!(op, Bin::Min | Bin::MinUnsigned | Bin::Max)) {
            self.word(a);
            self.word(b);
        }
        let code = &mut self.code;
        match op {
            Bin::Add => code.i64_add(),
            Bin::Sub => code.i64_sub(),
            Bin::Mul => code.i64_mul(),
            Bin::MulHigh => call_helper(code, multiply_high as *const (), Signature::Binary),
            Bin::Div => code.i64_div_s(),
            Bin::And => code.i64_and(),
            Bin::Or => code.i64_or(),
            Bin::Xor => code.i64_xor(),
            Bin::Shl => code.i64_shl(),
            Bin::Shr => code.i64_shr_u(),
            Bin::Rotate => code.i64_rotr(),
            Bin::Min => code.i64_lt_s().select(),
            Bin::MinUnsigned => code.i64_lt_u().select(),
            Bin::Max => code.i64_gt_s().select(),
            Bin::Eq => code.i64_eq().i64_extend_i32_u(),
            Bin::Ne => code.i64_ne().i64_extend_i32_u(),
            Bin::Lt => code.i64_lt_s().i64_extend_i32_u(),
            Bin::Le => code.i64_le_s().i64_extend_i32_u(),
            Bin::Below => code.i64_lt_u().i64_extend_i32_u(),
        }
    }

    /// Pushes an address, and gives the offset from there to the entry.
    fn address(&mut self, Access { array, base, index }: Access) -> u32 {
        self.narrow(base);
        let mut offset = array.offset as i64;
        if let Op::Const(index) = *self.function.op(self.function.original(index)) {
            offset = offset.wrapping_add(index.wrapping_mul(array.width as i64));
        } else {
            self.narrow(index).i32_const(array.width.ilog2() as i32).i32_shl().i32_add();
        }
        u32::try_from(offset).unwrap_or_else(|_| {
            self.code.i32_const(offset as i32).i32_add();
            0
        })
    }

    fn store(&mut self, access: Access, value: Val) {
        let offset = self.address(access);
        match access.array.width {
            4 => self.word(value).i64_store32(at(offset)),
            _ => self.word(value).i64_store(at(offset)),
        };
    }

    fn workspace(&mut self) -> &mut InstructionSink<'a> {
        self.narrow(self.function.blocks[0].params[0])
    }

    /// Saves the word at an entry's address, after that address.
    fn trail(&mut self, access: Access) {
        let (offset, address, top) = (self.address(access), self.address, self.top);
        self.code.i32_const(offset as i32).i32_add().local_set(address);
        self.workspace().i32_load(header(Header::TrailTop)).local_tee(top);
        self.workspace().i32_load(header(Header::TrailEnd)).i32_eq().if_(Empty);
        self.code.i64_const(Status::TrailFull as i64);
        self.leave().end();
        self.code.local_get(top).local_get(address).i32_store(at(0));
        self.code.local_get(top).local_get(address).i64_load(at(0)).i64_store(at(8));
        self.workspace().local_get(top).i32_const(16).i32_add();
        self.code.i64_extend_i32_u().i64_store(header(Header::TrailTop));
    }

    fn undo(&mut self, mark: Val) {
        let top = self.top;
        self.workspace().i32_load(header(Header::TrailTop)).local_set(top);
        self.code.block(Empty).loop_(Empty);
        self.narrow(mark).local_get(top).i32_eq().br_if(1);
        self.code.local_get(top).i32_const(16).i32_sub().local_tee(top).i32_load(at(0));
        self.code.local_get(top).i64_load(at(8)).i64_store(at(0));
        self.code.br(0).end().end();
        self.workspace();
        self.word(mark).i64_store(header(Header::TrailTop));
    }

    fn call(&mut self, callee: Callee, args: &[Val]) -> &mut InstructionSink<'a> {
        let (helper, signature) = match callee {
            Callee::Sort => (runtime::sort as *const (), Signature::Sort),
            Callee::Poll => (runtime::poll as *const (), Signature::Entry),
            Callee::Function(index) => {
                args.iter().for_each(|&arg| _ = self.word(arg));
                return self.code.call(index as u32);
            }
        };
        args.iter().for_each(|&arg| _ = self.narrow(arg));
        call_helper(&mut self.code, helper, signature).i64_extend_i32_u()
    }

    /// Returns the word that was pushed last.
    fn leave(&mut self) -> &mut InstructionSink<'a> {
        if self.function.is_entry() {
            self.code.i32_wrap_i64();
        }
        self.code.return_()
    }

    fn end(&mut self, end: &End, place: usize) {
        let places = &self.nesting.places;
        let is_next = |edge: &Edge| places[edge.to] == place + 1;
        let last = match end {
            End::Jump(edge) => edge,
            End::Branch(condition, [yes, no]) => {
                self.narrow(*condition);
                if is_next(yes) {
                    self.code.i32_eqz();
                }
                let (aside, last) = if is_next(yes) { (no, yes) } else { (yes, no) };
                self.code.if_(Empty);
                self.pass_arguments(aside);
                self.branch(aside, 1).end();
                last
            }
            End::Return(result) => {
                self.word(*result);
                self.leave();
                return;
            }
            End::Open => unreachable!("every block is ended"),
        };
        self.pass_arguments(last);
        if !is_next(last) {
            self.branch(last, 0);
        }
    }

    /// All are read before any is written, since a loop may exchange two of its parameters.
    fn pass_arguments(&mut self, edge: &Edge) {
        edge.args.iter().for_each(|&arg| _ = self.word(arg));
        for param in self.function.blocks[edge.to].params.iter().rev() {
            self.code.local_set(self.locals[param.0]);
        }
    }

    /// Follows an edge, from within some `if`s.
    fn branch(&mut self, edge: &Edge, ifs: usize) -> &mut InstructionSink<'a> {
        let target = self.nesting.places[edge.to];
        let depth = self.open.iter().rev().position(|scope| scope.target() == target);
        self.code.br((ifs + depth.expect("every jump lies in a scope for it")) as u32)
    }
}

/// A pointer to a function is its place in the table.
fn call_helper<'s, 'a>(
    code: &'s mut InstructionSink<'a>,
    helper: *const (),
    signature: Signature,
) -> &'s mut InstructionSink<'a> {
    code.i32_const(helper.expose_provenance() as i32).call_indirect(0, signature as u32)
}

/// WebAssembly has no instruction for it.
extern "C" fn multiply_high(a: i64, b: i64) -> i64 {
    Bin::MulHigh.apply(a, b)
}

/// It promises no alignment, which the trail's accesses lack and no host makes use of.
fn at(offset: u32) -> MemArg {
    MemArg { offset: offset.into(), align: 0, target: MemArgTarget::Memory(0), ordering: None }
}

fn header(field: Header) -> MemArg {
    at(field.array().offset as u32)
}
