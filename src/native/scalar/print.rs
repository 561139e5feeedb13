//! Scalar code as text, one instruction to a line.

use std::fmt::{self, Display, Formatter};

use super::{Access, Edge, End, Function, Op, Range, Val};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for &index in &self.order {
            let block = &self.blocks[index];
            writeln!(f, "block{index}({}):", self.names(&block.params))?;
            for &value in &block.body {
                writeln!(f, "    {}", self.instruction(value))?;
            }
            writeln!(f, "    {}", self.end(&block.end))?;
        }
        Ok(())
    }
}

impl Function {
    pub(super) fn instruction(&self, value: Val) -> String {
        let node = &self.nodes[value.0];
        let text = match node.op {
            Op::Const(constant) => constant.to_string(),
            Op::Param => "param".into(),
            Op::Same(a) => format!("assume {}", self.name(a)),
            Op::Binary(op, a, b) => format!("{op:?} {}", self.names(&[a, b])).to_lowercase(),
            Op::CountOnes(a) => format!("count_ones {}", self.name(a)),
            Op::TrailingZeros(a) => format!("trailing_zeros {}", self.name(a)),
            Op::Select(a, b, c) => format!("select {}", self.names(&[a, b, c])),
            Op::Load(access) => format!("load {}", self.access(access)),
            Op::Mark => "mark".into(),
            Op::Call(callee, ref args) => format!("call {callee:?}({})", self.names(args)),
            Op::Store(access, a) => {
                return format!("store {}, {}", self.access(access), self.name(a));
            }
            Op::UndoableStore(access, a) => {
                return format!("store_undoable {}, {}", self.access(access), self.name(a));
            }
            Op::Undo { mark, all } => {
                return format!("undo{} {}", if all { "_all" } else { "" }, self.name(mark));
            }
            Op::ReturnIf(a, b) => return format!("return_if {}", self.names(&[a, b])),
        };
        match node.range {
            Range::ANY => format!("v{} = {text}", value.0),
            Range { low, high } => format!("v{} = {text}  ; {low}..{high}", value.0),
        }
    }

    fn end(&self, end: &End) -> String {
        let edge = |edge: &Edge| format!("block{}({})", edge.to, self.names(&edge.args));
        match end {
            End::Open => "open".into(),
            End::Jump(to) => format!("jump {}", edge(to)),
            End::Branch(condition, [yes, no]) => {
                format!("branch {}, {}, {}", self.name(*condition), edge(yes), edge(no))
            }
            End::Return(value) => format!("return {}", self.name(*value)),
        }
    }

    fn access(&self, Access { array, base, index }: Access) -> String {
        let (base, index) = (self.name(base), self.name(index));
        format!("{:?} u{} {base}+{}[{index}]", array.sharing, 8 * array.width, array.offset)
    }

    fn name(&self, value: Val) -> String {
        if let Op::Const(constant) = self.op(value) {
            constant.to_string()
        } else {
            format!("v{}", value.0)
        }
    }

    fn names(&self, values: &[Val]) -> String {
        values.iter().map(|&value| self.name(value)).collect::<Vec<_>>().join(", ")
    }
}
