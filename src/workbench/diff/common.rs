//! What all the cases of a problem have in common. A program may count on that, so a case that is
//! shrunk must keep it.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::workbench::sample::Legend;
use crate::{Role, Sketch, Symbol};

pub struct Common<'a> {
    legend: &'a Legend,
    /// The glyphs that are always there, other than walls and bare ground.
    glyphs: Vec<Symbol>,
    is_walled_in: bool,
    is_square: bool,
    /// The least value of each param.
    params: BTreeMap<String, i64>,
}

impl<'a> Common<'a> {
    pub fn of(cases: &[Sketch], legend: &'a Legend) -> Self {
        let notable =
            legend.glyphs.iter().filter(|it| !matches!(it.role, Role::Ground | Role::Solid));
        let mut glyphs: Vec<_> = notable.map(|glyph| glyph.symbol).collect();
        let mut params = BTreeMap::new();
        for case in cases {
            let drawn: HashSet<_> = case.cells.iter().collect();
            glyphs.retain(|symbol| drawn.contains(symbol));
            for (name, &value) in &case.params {
                let least = params.entry(name.clone()).or_insert(value);
                *least = value.min(*least);
            }
        }
        let is_walled_in = cases.iter().all(|case| is_walled_in(case, legend));
        let is_square = cases.iter().all(|case| case.rows == case.cols);
        Self { legend, glyphs, is_walled_in, is_square, params }
    }

    pub fn holds_for(&self, case: &Sketch) -> bool {
        self.glyphs.iter().all(|symbol| case.cells.contains(symbol))
            && (!self.is_walled_in || is_walled_in(case, self.legend))
            && (!self.is_square || case.rows == case.cols)
            && case.params.iter().all(|(name, value)| Some(value) >= self.params.get(name))
    }
}

fn is_walled_in(case: &Sketch, legend: &Legend) -> bool {
    let grid = legend.grid(case);
    let mut edge = (0..case.cells.len()).filter(|&at| grid.is_on_edge(at));
    edge.all(|at| legend.glyph(case.cells[at]).role == Role::Solid)
}
