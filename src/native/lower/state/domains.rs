//! Between a value and its place in the list that a var or a field takes its values from.

use crate::ir::{Expr, FieldId, KindId, Scalar, Type, VarId};
use crate::layout::compact::{Constant, DomainId, DomainPlan, Table};
use crate::native::lower::{Item, LoopKind, Lower};
use crate::native::scalar::{Range, Val};

/// Lists of up to this many values are searched without a loop.
const MAX_COMPARED: usize = 8;

impl Lower<'_> {
    fn domain_bounds(&mut self, domain: DomainId) -> [Val; 2] {
        [Constant::Low(domain), Constant::High(domain)].map(|bound| self.constant(bound))
    }

    pub fn field_domain(&self, kind: KindId, field: FieldId) -> DomainId {
        DomainId::Field(kind, self.rules.kinds[kind.0].field_index(field))
    }

    /// The place of an entry among a var's.
    pub fn entry(&mut self, var: VarId, indexes: &[Expr]) -> Val {
        let mut entry = self.code.constant(0);
        for (position, index) in indexes.iter().enumerate() {
            let (domain, value) = (DomainId::Index(var, position), self.item(index));
            let place = self.place_in(domain, value);
            if position > 0 {
                let [low, high] = self.domain_bounds(domain);
                let last = self.code.sub(high, low);
                let len = self.code.add(last, 1);
                entry = self.code.mul(entry, len);
            }
            entry = self.code.add(entry, place);
        }
        entry
    }

    /// The place of a value in a list. It is a fault if it is not there.
    pub fn place_in(&mut self, domain: DomainId, value: Item) -> Val {
        match self.plan.domain(domain) {
            DomainPlan::Range => {
                let [low, high] = self.domain_bounds(domain);
                let fits = self.code.between(value.a, low, high);
                self.fault_unless(fits);
                let value =
                    self.code.assume(value.a, self.code.range(low).union(self.code.range(high)));
                self.code.sub(value, low)
            }
            DomainPlan::Short(values) => self.place_among(values, value),
            &DomainPlan::Board { capacity } => {
                let found = self.look_up(
                    Table::PlacesIn(domain),
                    value.index,
                    Range::new(0, capacity as i64),
                );
                let is_missing = self.code.eq(found, 0);
                self.fault_if(is_missing);
                let place = self.code.sub(found, 1);
                self.code.assume(place, Range::below(capacity))
            }
            DomainPlan::Long { .. } => {
                let last = self.constant(Constant::High(domain));
                let len = self.code.add(last, 1);
                self.search(len, value, [false, true].map(|cols| Table::Values { domain, cols }))
            }
        }
    }

    /// The place of a value among some that differ. It is a fault if it is not there.
    pub fn place_among(&mut self, values: &[Scalar], value: Item) -> Val {
        if values.len() > MAX_COMPARED {
            if values.is_sorted_by(|a, b| (a.0.checked_add(1), a.1, b.1) == (Some(b.0), 0, 0))
                && self.code.known(value.b) == Some(0)
            {
                let (low, high) = (values[0].0, values[values.len() - 1].0);
                let fits = self.code.between(value.a, low, high);
                self.fault_unless(fits);
                let value = self.code.assume(value.a, Range::new(low, high));
                return self.code.sub(value, low);
            }
            let len = self.code.constant(values.len() as i64);
            let (a, b) = values.iter().map(|value| (value.0, value.1)).unzip();
            return self.search(len, value, [a, b].map(Table::Constants));
        }
        let (mut place, mut found) = (self.code.constant(0), self.code.constant(0));
        for (index, &candidate) in (0..).zip(values) {
            let candidate = self.vector(candidate);
            let is_this = self.are_equal(value, candidate, false);
            (place, found) =
                (self.code.select(is_this, index, place), self.code.or(found, is_this));
        }
        self.fault_unless(found);
        place
    }

    fn search(&mut self, len: Val, value: Item, tables: [Table; 2]) -> Val {
        let (result, found) = (self.code.reg(0, Range::ANY), self.code.label());
        self.count_up(len, LoopKind::Read, |lower, place| {
            let [a, b] = tables.map(|table| lower.look_up(table, place, Range::ANY));
            let candidate = lower.pair(a, b);
            let is_this = lower.are_equal(value, candidate, false);
            lower.code.set(result, place);
            lower.code.jump_if(is_this, found);
        });
        self.fault();
        self.code.bind(found);
        self.code.release(result)
    }

    /// The value at a place of a list.
    pub fn value_at(&mut self, domain: DomainId, place: Val, ty: &Type) -> Item {
        let (a, b) = match self.plan.domain(domain) {
            DomainPlan::Range => {
                let [low, high] = self.domain_bounds(domain);
                let value = self.code.add(place, low);
                (
                    self.code.assume(value, self.code.range(low).union(self.code.range(high))),
                    self.code.constant(0),
                )
            }
            DomainPlan::Short(values) => {
                let (a, b) = values.iter().map(|value| (value.0, value.1)).unzip();
                (self.choose(a, place), self.choose(b, place))
            }
            DomainPlan::Board { .. } => {
                let index = self.look_up(Table::Values { domain, cols: false }, place, Range::ANY);
                return self.cell_at(index);
            }
            DomainPlan::Long { .. } => {
                let has_two_parts = matches!(ty, Type::Vector | Type::Cell);
                let range = if has_two_parts { Range::ANY } else { Range::exactly(0) };
                let a = self.look_up(Table::Values { domain, cols: false }, place, Range::ANY);
                (a, self.look_up(Table::Values { domain, cols: true }, place, range))
            }
        };
        if *ty == Type::Cell { self.cell(a, b) } else { self.pair(a, b) }
    }
}
