//! Scalar code: functions on 64-bit words, in static single assignment form.
//!
//! It knows nothing of boards, and nothing of Cranelift. Each value carries a range, by which the
//! [`Builder`] folds operations and lets its caller leave checks out.

mod evaluate;
mod flow;
mod fold;
mod print;
mod prune;
mod range;
mod speculate;
#[cfg(test)]
mod tests;

pub use evaluate::{Memory, Observed, Unfinished, evaluate};
pub use flow::{Builder, Label, Reg};
pub use prune::prune;
pub use range::Range;
pub use speculate::speculate;

/// The first words of the workspace are the *sink*: stores that are run in vain go there, and
/// nothing reads it.
pub const SINK_WORDS: usize = 8;

/// An instruction, and the value that it gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Val(pub usize);

/// Block 0 is the entry. Its parameters are the function's, and the first is the workspace.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// The blocks that are in use. Each comes after those that dominate it.
    pub order: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub range: Range,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub params: Vec<Val>,
    pub body: Vec<Val>,
    pub end: End,
}

#[derive(Clone, Debug, Default)]
pub enum End {
    #[default]
    Open,
    Jump(Edge),
    /// The first edge is taken on 1, and the second on 0.
    Branch(Val, [Edge; 2]),
    Return(Val),
}

#[derive(Clone, Debug)]
pub struct Edge {
    pub to: usize,
    pub args: Vec<Val>,
}

/// A truth is 0 or 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// It belongs to no block.
    Const(i64),
    Param,
    /// The same value, under a narrower range.
    Same(Val),
    Binary(Bin, Val, Val),
    CountOnes(Val),
    TrailingZeros(Val),
    Select(Val, Val, Val),
    Load(Access),
    Store(Access, Val),
    /// A store whose old value goes on the trail.
    UndoableStore(Access, Val),
    /// The top of the trail.
    Mark,
    /// Takes back the stores since a mark. With `all`, that is every store on the trail.
    Undo {
        mark: Val,
        all: bool,
    },
    /// Returns the second value if the first holds.
    ReturnIf(Val, Val),
    Call(Callee, Vec<Val>),
}

/// Arithmetic wraps. Shifts count modulo 64, and the one to the right brings in zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bin {
    Add,
    Sub,
    Mul,
    /// The high word of the signed product.
    MulHigh,
    /// Rounds towards zero. The divisor is not 0, and the quotient fits.
    Div,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    /// To the right.
    Rotate,
    Min,
    MinUnsigned,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    /// Less than, without sign.
    Below,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// Takes the address of some records, their number, and the words in each.
    Sort,
    /// Takes the workspace, and tells whether to stop.
    Poll,
    /// Takes the workspace and four arguments for the function with this index.
    Function(usize),
}

/// An entry of an array that lies at some offset from an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub array: Array,
    pub base: Val,
    pub index: Val,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    /// In bytes, from the base.
    pub offset: usize,
    /// The bytes in an entry: 1, 4 or 8. Narrow entries are widened with zeros.
    pub width: usize,
    /// How many entries may be read whatever the circumstances. It may be 0.
    pub len: usize,
    pub sharing: Sharing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sharing {
    /// It does not change while the code runs.
    Table,
    /// Only this code uses it, always under the same offset from the workspace.
    Private,
    /// Where successors go. The code never reads it.
    Output,
    Other,
}

impl Array {
    /// Words that begin at the base.
    pub const fn of_words(len: usize, sharing: Sharing) -> Self {
        Self { offset: 0, width: 8, len, sharing }
    }
}

impl Op {
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Val> {
        let operands: smallvec::SmallVec<[&mut Val; 5]> = match self {
            Self::Const(_) | Self::Param | Self::Mark => Default::default(),
            Self::Same(a)
            | Self::CountOnes(a)
            | Self::TrailingZeros(a)
            | Self::Undo { mark: a, .. } => smallvec::smallvec![a],
            Self::Binary(_, a, b)
            | Self::ReturnIf(a, b)
            | Self::Load(Access { base: a, index: b, .. }) => smallvec::smallvec![a, b],
            Self::Select(a, b, c)
            | Self::Store(Access { base: a, index: b, .. }, c)
            | Self::UndoableStore(Access { base: a, index: b, .. }, c) => {
                smallvec::smallvec![a, b, c]
            }
            Self::Call(_, args) => args.iter_mut().collect(),
        };
        operands.into_iter()
    }

    /// Whether it matters even if its value is not used.
    pub fn has_effect(&self) -> bool {
        matches!(
            self,
            Self::Store(..)
                | Self::UndoableStore(..)
                | Self::Undo { .. }
                | Self::ReturnIf(..)
                | Self::Call(..)
        )
    }
}

impl End {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Open | Self::Return(_) => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Open | Self::Return(_) => &mut [],
        }
    }

    /// The value that it tests or returns.
    pub fn operand_mut(&mut self) -> Option<&mut Val> {
        if let Self::Branch(value, _) | Self::Return(value) = self { Some(value) } else { None }
    }
}

impl Function {
    fn add(&mut self, op: Op, range: Range) -> Val {
        self.nodes.push(Node { op, range });
        Val(self.nodes.len() - 1)
    }

    pub fn op(&self, value: Val) -> &Op {
        &self.nodes[value.0].op
    }

    /// Whether Rust calls it. It then takes only the workspace.
    pub fn is_entry(&self) -> bool {
        self.blocks[0].params.len() == 1
    }

    /// A value without the narrower ranges that it was given.
    pub fn original(&self, mut value: Val) -> Val {
        while let Op::Same(source) = *self.op(value) {
            value = source;
        }
        value
    }

    /// For each value, how many instructions and ends take it.
    #[cfg(not(target_family = "wasm"))]
    pub fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.nodes.len()];
        let mut count = |value: &mut Val| uses[self.original(*value).0] += 1;
        let ops = self.ops().filter(|op| !matches!(op, Op::Same(_)));
        ops.for_each(|op| op.clone().operands_mut().for_each(&mut count));
        for mut end in self.order.iter().map(|&block| self.blocks[block].end.clone()) {
            end.operand_mut().map(&mut count);
            end.edges_mut().iter_mut().flat_map(|edge| &mut edge.args).for_each(&mut count);
        }
        uses
    }

    /// Every instruction in the blocks that are in use.
    pub fn ops(&self) -> impl Iterator<Item = &Op> {
        self.order.iter().flat_map(|&block| &self.blocks[block].body).map(|&value| self.op(value))
    }
}
