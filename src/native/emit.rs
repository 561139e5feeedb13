//! Turns scalar code into machine code. This is the only file that knows Cranelift.

use std::sync::{Mutex, OnceLock};

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, InstBuilder, MemFlagsData, Signature, Value,
};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use super::runtime::{self, EntryFunction, Header, Status};
use super::scalar::{Access, Bin, Callee, Edge, End, Function, Op, Val};

/// Machine code, which is freed when this is dropped.
pub struct Code {
    /// The mutex only makes it safe to share.
    module: Mutex<Option<JITModule>>,
    pub entries: Vec<EntryFunction>,
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.get_mut().ok().and_then(Option::take) {
            // SAFETY: Whoever calls an entry holds this `Code` meanwhile, and nobody holds it now.
            unsafe { module.free_memory() }
        }
    }
}

/// This processor, or why Cranelift cannot compile for it.
fn host() -> Result<OwnedTargetIsa, String> {
    static HOST: OnceLock<Result<OwnedTargetIsa, String>> = OnceLock::new();
    let find = || {
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        let mut flags = settings::builder();
        // A large frame must touch each of its pages, or it could step over the end of the stack.
        let probes = [("enable_probestack", "true"), ("probestack_strategy", "inline")];
        for (name, value) in [
            ("opt_level", "speed"),
            ("enable_verifier", verifies),
            ("is_pic", "false"),
            ("use_colocated_libcalls", "false"),
        ]
        .into_iter()
        .chain(probes)
        {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = cranelift_native::builder()?
            .finish(settings::Flags::new(flags))
            .map_err(|error| error.to_string())?;
        let is_known = isa.pointer_type() == I64 && cfg!(target_endian = "little");
        if is_known { Ok(isa) } else { Err("it is not a little-endian 64-bit processor".into()) }
    };
    HOST.get_or_init(find).clone()
}

pub fn emit(functions: &[Function]) -> Result<Code, String> {
    let mut code = Code {
        module: Mutex::new(Some(JITModule::new(JITBuilder::with_isa(
            host()?,
            default_libcall_names(),
        )))),
        entries: Vec::new(),
    };
    let module = code.module.get_mut().ok().and_then(Option::as_mut).expect("it was just made");
    let mut ids = Vec::new();
    for function in functions {
        let signature = signature(module, function.blocks[0].params.len());
        ids.push(module.declare_anonymous_function(&signature).map_err(|error| error.to_string())?);
    }
    let (mut context, mut builders) = (module.make_context(), FunctionBuilderContext::new());
    for (function, &id) in functions.iter().zip(&ids) {
        context.func.signature = signature(module, function.blocks[0].params.len());
        let builder = FunctionBuilder::new(&mut context.func, &mut builders);
        Emitter {
            function,
            builder,
            module,
            ids: &ids,
            values: vec![None; function.nodes.len()],
            uses: function.uses(),
            blocks: Vec::new(),
        }
        .run();
        module.define_function(id, &mut context).map_err(|error| format!("{error:?}"))?;
        module.clear_context(&mut context);
    }
    module.finalize_definitions().map_err(|error| error.to_string())?;
    for (_, &id) in functions.iter().zip(&ids).filter(|(function, _)| function.is_entry()) {
        // SAFETY: The function takes one word and returns one, by the host's C convention.
        code.entries.push(unsafe {
            std::mem::transmute::<*const u8, EntryFunction>(module.get_finalized_function(id))
        });
    }
    Ok(code)
}

fn signature(module: &JITModule, params: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); params],
        returns: vec![AbiParam::new(I64)],
        ..module.make_signature()
    }
}

struct Emitter<'a> {
    function: &'a Function,
    builder: FunctionBuilder<'a>,
    module: &'a mut JITModule,
    ids: &'a [FuncId],
    /// A comparison stays a byte until a word is needed, so that it can merge with its branch.
    values: Vec<Option<Value>>,
    uses: Vec<usize>,
    blocks: Vec<Block>,
}

impl Emitter<'_> {
    fn run(mut self) {
        let function = self.function;
        self.blocks = function.blocks.iter().map(|_| self.builder.create_block()).collect();
        for &index in &function.order {
            for param in &function.blocks[index].params {
                self.values[param.0] =
                    Some(self.builder.append_block_param(self.blocks[index], I64));
            }
        }
        for &index in &function.order {
            self.builder.switch_to_block(self.blocks[index]);
            for &value in &function.blocks[index].body {
                self.values[value.0] = self.op(function.op(value));
            }
            self.end(&function.blocks[index].end);
        }
        self.builder.seal_all_blocks();
        self.builder.finalize(self.module.target_config());
    }

    /// A value as it was made: a word, or a byte.
    fn raw(&mut self, value: Val) -> Value {
        match *self.function.op(value) {
            Op::Const(constant) => self.builder.ins().iconst(I64, constant),
            _ => self.values[value.0].expect("a value is defined before it is used"),
        }
    }

    fn is_byte(&self, value: Val) -> bool {
        self.values[value.0].is_some_and(|value| self.builder.func.dfg.value_type(value) == I8)
    }

    fn word(&mut self, value: Val) -> Value {
        let raw = self.raw(value);
        if self.is_byte(value) { self.builder.ins().uextend(I64, raw) } else { raw }
    }

    /// A truth, or the last and the first of the two that it joins, if it has few uses. Each of those
    /// can then stay in the processor's flags.
    fn conjuncts(&mut self, truth: Val) -> (Value, Option<Value>) {
        let truth = self.function.original(truth);
        match *self.function.op(truth) {
            Op::Binary(Bin::And, a, b)
                if self.uses[truth.0] <= 2 && self.is_byte(a) && self.is_byte(b) =>
            {
                (self.raw(b), Some(self.raw(a)))
            }
            _ => (self.raw(truth), None),
        }
    }

    fn op(&mut self, op: &Op) -> Option<Value> {
        Some(match *op {
            Op::Const(_) | Op::Param => unreachable!("{op:?} is in no block's body"),
            Op::Same(value) => self.raw(value),
            Op::Binary(op, a, b) => self.binary(op, a, b),
            Op::CountOnes(word) | Op::TrailingZeros(word) => {
                let word = self.word(word);
                if let Op::CountOnes(_) = op {
                    self.builder.ins().popcnt(word)
                } else {
                    self.builder.ins().ctz(word)
                }
            }
            Op::Select(condition, yes, no) => {
                let (yes, no) = (self.word(yes), self.word(no));
                let (condition, also) = self.conjuncts(condition);
                let yes = also.map_or(yes, |also| self.builder.ins().select(also, yes, no));
                self.builder.ins().select(condition, yes, no)
            }
            Op::Load(access) => {
                let (address, offset) = self.address(access);
                match access.array.width {
                    1 => self.builder.ins().uload8(I64, flags(), address, offset),
                    4 => self.builder.ins().uload32(flags(), address, offset),
                    _ => self.builder.ins().load(I64, flags(), address, offset),
                }
            }
            Op::Mark => self.header(Header::TrailTop),
            Op::Call(callee, ref args) => self.call(callee, args),
            _ => return self.effect(op),
        })
    }

    fn effect(&mut self, op: &Op) -> Option<Value> {
        match *op {
            Op::Store(access, value) | Op::UndoableStore(access, value) => {
                let ((address, offset), value) = (self.address(access), self.word(value));
                if let Op::UndoableStore(..) = op {
                    self.trail(address, offset);
                }
                match access.array.width {
                    4 => self.builder.ins().istore32(flags(), value, address, offset),
                    _ => self.builder.ins().store(flags(), value, address, offset),
                };
            }
            Op::Undo { mark, .. } => self.undo(mark),
            Op::ReturnIf(condition, result) => {
                // A win is rare even where it is tested in vain, so its guard can wait.
                let is_win = match *self.function.op(result) {
                    Op::Binary(Bin::Add, _, status) => {
                        *self.function.op(status) == Op::Const(Status::Won as i64)
                    }
                    _ => false,
                };
                let (condition, also) =
                    if is_win { self.conjuncts(condition) } else { (self.raw(condition), None) };
                self.return_if(condition, also, |emitter| emitter.word(result));
            }
            _ => unreachable!("{op:?} gives a value"),
        }
        None
    }

    fn binary(&mut self, op: Bin, a: Val, b: Val) -> Value {
        let is_truth =
            |value| self.is_byte(value) || matches!(self.function.op(value), Op::Const(0 | 1));
        let (x, y) =
            if matches!(op, Bin::And | Bin::Or | Bin::Xor) && self.is_byte(a) && is_truth(b) {
                let y = if let Op::Const(truth) = *self.function.op(b) {
                    self.builder.ins().iconst(I8, truth)
                } else {
                    self.raw(b)
                };
                (self.raw(a), y)
            } else {
                (self.word(a), self.word(b))
            };
        let ins = self.builder.ins();
        match op {
            Bin::Add => ins.iadd(x, y),
            Bin::Sub => ins.isub(x, y),
            Bin::Mul => ins.imul(x, y),
            Bin::MulHigh => ins.smulhi(x, y),
            Bin::Div => ins.sdiv(x, y),
            Bin::And => ins.band(x, y),
            Bin::Or => ins.bor(x, y),
            Bin::Xor => ins.bxor(x, y),
            Bin::Shl => ins.ishl(x, y),
            Bin::Shr => ins.ushr(x, y),
            Bin::Rotate => ins.rotr(x, y),
            Bin::Min => ins.smin(x, y),
            Bin::Max => ins.smax(x, y),
            Bin::MinUnsigned => ins.umin(x, y),
            Bin::Eq => ins.icmp(IntCC::Equal, x, y),
            Bin::Ne => ins.icmp(IntCC::NotEqual, x, y),
            Bin::Lt => ins.icmp(IntCC::SignedLessThan, x, y),
            Bin::Le => ins.icmp(IntCC::SignedLessThanOrEqual, x, y),
            Bin::Below => ins.icmp(IntCC::UnsignedLessThan, x, y),
        }
    }

    fn address(&mut self, Access { array, base, index }: Access) -> (Value, i32) {
        let (mut address, mut offset) = (self.word(base), array.offset as i64);
        if let Op::Const(index) = *self.function.op(index) {
            offset = offset.wrapping_add(index.wrapping_mul(array.width as i64));
        } else {
            let index = self.word(index);
            let bytes = self.builder.ins().ishl_imm_u(index, i64::from(array.width.ilog2()));
            address = self.builder.ins().iadd(address, bytes);
        }
        i32::try_from(offset).map_or_else(
            |_| (self.builder.ins().iadd_imm_s(address, offset), 0),
            |offset| (address, offset),
        )
    }

    fn workspace(&mut self) -> Value {
        self.raw(self.function.blocks[0].params[0])
    }

    fn header(&mut self, field: Header) -> Value {
        let workspace = self.workspace();
        self.builder.ins().load(I64, flags(), workspace, field.array().offset as i32)
    }

    fn set_trail_top(&mut self, top: Value) {
        let workspace = self.workspace();
        self.builder.ins().store(flags(), top, workspace, Header::TrailTop.array().offset as i32);
    }

    /// Saves the word at an address. That may be more than the store will change, which does no
    /// harm, as the trail is undone in reverse.
    fn trail(&mut self, address: Value, offset: i32) {
        let (top, end) = (self.header(Header::TrailTop), self.header(Header::TrailEnd));
        let is_full = self.builder.ins().icmp(IntCC::Equal, top, end);
        self.return_if(is_full, None, |emitter| {
            emitter.builder.ins().iconst(I64, Status::TrailFull as i64)
        });
        let address = self.builder.ins().iadd_imm_s(address, i64::from(offset));
        let old = self.builder.ins().load(I64, flags(), address, 0);
        self.builder.ins().store(flags(), address, top, 0);
        self.builder.ins().store(flags(), old, top, 8);
        let top = self.builder.ins().iadd_imm_s(top, 16);
        self.set_trail_top(top);
    }

    fn undo(&mut self, mark: Val) {
        let (mark, top, [restore, done]) = (
            self.word(mark),
            self.header(Header::TrailTop),
            [(); 2].map(|()| self.builder.create_block()),
        );
        let go_on = |emitter: &mut Self, top: Value| {
            let is_done = emitter.builder.ins().icmp(IntCC::Equal, top, mark);
            emitter.builder.ins().brif(is_done, done, &[], restore, &[top.into()]);
        };
        let entry = self.builder.append_block_param(restore, I64);
        go_on(self, top);
        self.builder.switch_to_block(restore);
        let [address, old] =
            [-16, -8].map(|offset| self.builder.ins().load(I64, flags(), entry, offset));
        self.builder.ins().store(flags(), old, address, 0);
        let lower = self.builder.ins().iadd_imm_s(entry, -16);
        go_on(self, lower);
        self.builder.switch_to_block(done);
        self.set_trail_top(mark);
    }

    fn return_if(
        &mut self,
        condition: Value,
        also: Option<Value>,
        result: impl FnOnce(&mut Self) -> Value,
    ) {
        let stay = self.builder.create_block();
        for condition in [condition].into_iter().chain(also) {
            let leave = self.builder.create_block();
            self.builder.ins().brif(condition, leave, &[], stay, &[]);
            self.builder.set_cold_block(leave);
            self.builder.switch_to_block(leave);
        }
        let result = result(self);
        self.builder.ins().return_(&[result]);
        self.builder.switch_to_block(stay);
    }

    fn call(&mut self, callee: Callee, args: &[Val]) -> Value {
        let mut args: Vec<_> = args.iter().map(|&arg| self.word(arg)).collect();
        let helper = match callee {
            Callee::Sort => runtime::sort as *const (),
            Callee::Poll => runtime::poll as *const (),
            Callee::Function(index) => {
                let function = self.module.declare_func_in_func(self.ids[index], self.builder.func);
                // Functions may lie too far apart for an address that is relative.
                self.builder.func.dfg.ext_funcs[function].colocated = false;
                args.insert(0, self.builder.ins().func_addr(I64, function));
                runtime::react as *const ()
            }
        };
        let signature = self.builder.import_signature(signature(self.module, args.len()));
        let helper = self.builder.ins().iconst(I64, helper.expose_provenance() as i64);
        let call = self.builder.ins().call_indirect(signature, helper, &args);
        self.builder.inst_results(call)[0]
    }

    fn end(&mut self, end: &End) {
        let mut target = |edge: &Edge| {
            (
                self.blocks[edge.to],
                edge.args.iter().map(|&arg| self.word(arg).into()).collect::<Vec<BlockArg>>(),
            )
        };
        match end {
            End::Jump(edge) => {
                let (block, args) = target(edge);
                self.builder.ins().jump(block, &args);
            }
            End::Branch(condition, edges) => {
                let ([(yes, yes_args), (no, no_args)], condition) =
                    (edges.each_ref().map(target), self.raw(*condition));
                self.builder.ins().brif(condition, yes, &yes_args, no, &no_args);
            }
            End::Return(result) => {
                let result = self.word(*result);
                self.builder.ins().return_(&[result]);
            }
            End::Open => unreachable!("every block is ended"),
        }
    }
}

/// No access can fault, but the trail's are not aligned.
fn flags() -> MemFlagsData {
    MemFlagsData::new().with_notrap()
}
