//! Checks `look` declarations. They come after all that plays, and so can change none of it.

use super::Checked;
use super::build::alone;
use super::checker::Checker;
use super::declare::Meaning;
use super::problem::{ProblemKind, Sort};
use super::scope::Frame;
use super::value::listed;
use crate::diagnostic::{Span, nearest};
use crate::ir::color::Rgb;
use crate::ir::look::{Look, Pixel, Shape};
use crate::ir::{Expr, Selection, Type};
use crate::syntax::ast::{self, DeclKind, ExprKind, Name};
use crate::syntax::look::{self as written, Feature, Subject};

/// The most rows, and columns, of a sprite.
pub const MAX_SPRITE: usize = 32;

pub enum LookProblem<'a> {
    Empty,
    UnknownWord,
    NotAColor,
    BadHex,
    Second { what: &'static str, first: Span },
    NotDrawable(Sort<'a>),
    NotFor(Target),
    HiddenAndMore,
    NoSuchMove { nearest: Option<&'a str> },
    BadKey,
    SpriteSize,
    RaggedSprite { first: Span },
    BadPixel { pixel: char, colors: usize },
    GoalOnlyHere,
}

/// What a look is for, which settles the features that it may have.
#[derive(Clone, Copy)]
pub enum Target {
    Thing,
    Line,
    Value,
    Move,
}

type Features<'a> = &'a [(Span, Feature<'a>)];

impl<'a> Checker<'a> {
    pub fn looks(&mut self) {
        for decl in self.decls {
            let DeclKind::Look(look) = &decl.kind else { continue };
            let had_goal = self.rules.goal.is_some();
            let _ = self.apart(Frame::default(), |checker| checker.look(look, decl.span));
            if self.rules.goal.is_some() && !had_goal {
                let _ = self.bad::<()>(decl.span, LookProblem::GoalOnlyHere);
            }
        }
    }

    fn bad<T>(&mut self, span: Span, problem: LookProblem<'a>) -> Checked<T> {
        self.fail(span, ProblemKind::Look(problem))
    }

    fn look(&mut self, look: &'a written::Look<'a>, span: Span) -> Checked<()> {
        let features = look.features.as_slice();
        if features.is_empty() {
            return self.bad(span, LookProblem::Empty);
        }
        let things = match &look.subject {
            Subject::Move(name) => return self.keys(*name, features),
            Subject::Plain { things, filter: None } if self.hide_value(things, features)? => {
                return Ok(());
            }
            Subject::Plain { things, filter } => self.things(None, things, filter.as_ref()),
            Subject::Named(over) => self.things(Some(over.name), &over.list, over.filter.as_ref()),
        };
        let look = self.features(things, features, span)?;
        self.rules.looks.board.push(look);
        Ok(())
    }

    fn keys(&mut self, name: Name<'a>, features: Features<'a>) -> Checked<()> {
        let mut moves = self.decls.iter().filter_map(|decl| match &decl.kind {
            DeclKind::Move(play) => Some(play.name),
            _ => None,
        });
        let names = moves.clone().map(|name| name.text);
        match moves.find(|other| other.text == name.text) {
            Some(declared) => self.note_reference(name, declared.span),
            None if self.doubtful.contains(name.text) => {}
            None => {
                let nearest = self.is_listing().then(|| nearest(name.text, names)).flatten();
                return self.bad(name.span, LookProblem::NoSuchMove { nearest });
            }
        }
        for (span, feature) in features {
            match *feature {
                Feature::Key(key) if key.is_control() => self.bad(*span, LookProblem::BadKey)?,
                Feature::Key(key) => self.rules.looks.keys.push((key, name.text.to_owned())),
                _ => self.bad(*span, LookProblem::NotFor(Target::Move))?,
            }
        }
        Ok(())
    }

    /// Deals with a look for `VAR` or `KIND.FIELD`, and tells whether this is one. One that holds
    /// cells is drawn like any others, unless it is to be hidden.
    fn hide_value(&mut self, subject: &'a ast::Expr<'a>, features: Features<'a>) -> Checked<bool> {
        let (name, field) = match &subject.kind {
            ExprKind::Name(name) => (*name, None),
            ExprKind::Property(owner, field) => match owner.kind {
                ExprKind::Name(name) => (name, Some(*field)),
                _ => return Ok(false),
            },
            _ => return Ok(false),
        };
        let other = features.iter().find(|(_, feature)| !is_hidden(feature));
        let ty = match (self.globals.get(name.text).map(|global| global.meaning), field) {
            (Some(Meaning::Var(var)), None) => {
                self.rules.looks.hidden_vars.extend(other.is_none().then_some(var));
                self.var_types[var.0].clone()?.ty
            }
            (Some(Meaning::Piece(kind)), Some(field)) => {
                let Some(info) = self.fields.get(&(kind, field.text)) else { return Ok(false) };
                let (id, index, ty) = (info.id, info.index, info.ty.clone()?);
                self.rules.looks.hidden_fields.extend(other.is_none().then_some((kind, id)));
                self.note_reference(field, self.pieces[kind.0].fields[index].name.span);
                ty
            }
            _ => return Ok(false),
        };
        self.note_use(name);
        match other {
            None => Ok(true),
            Some(_) if *ty.member() == Type::Cell => Ok(false),
            Some((span, _)) => self.bad(*span, LookProblem::NotFor(Target::Value)),
        }
    }

    fn things(
        &mut self,
        name: Option<Name<'a>>,
        things: &'a ast::Expr<'a>,
        filter: Option<&'a ast::Expr<'a>>,
    ) -> Checked<Selection> {
        let list = self.operand(things).and_then(|operand| match operand.ty().member().member() {
            Type::Cell if !operand.ty().is_list() => Ok(alone(operand.expr)),
            Type::Cell | Type::Piece(_) => Ok(listed(operand.expr)),
            _ => self.bad(operand.span, LookProblem::NotDrawable(self.sort_of(&operand))),
        });
        let list = list.map(|list| Expr { span: things.span, ..list });
        if let Some(name) = name {
            return self.selection_of(name, list, filter);
        }
        let list = list?;
        let (local, _) = self.slot(list.ty.member().clone(), things.span);
        let filter = self.maybe(filter, Self::condition)?;
        Ok(Selection { id: self.next_selection(), local, list, filter })
    }

    fn features(
        &mut self,
        things: Checked<Selection>,
        features: Features<'a>,
        span: Span,
    ) -> Checked<Look> {
        let is_line = things.as_ref().is_ok_and(|things| things.list.ty.member().is_list());
        let target = if is_line { Target::Line } else { Target::Thing };
        let (mut colors, mut shape, mut rows) = (Vec::new(), None, None);
        let (mut by, mut text, mut size, mut toward) = (None, None, None, None);
        let mut seen = Vec::new();
        let are_sound = self.each(features, |checker, (span, feature)| {
            let (what, suits_line) = match feature {
                Feature::Word(_) if is_hidden(feature) && features.len() > 1 => {
                    return checker.bad(*span, LookProblem::HiddenAndMore);
                }
                Feature::Word(_) if is_hidden(feature) => ("`hidden`", false),
                Feature::Word(word) if shape_named(word.text).is_some() => {
                    shape = shape_named(word.text);
                    ("shape", false)
                }
                Feature::Sprite(written) => {
                    rows = Some((*span, written));
                    ("shape", false)
                }
                Feature::Text(written) => {
                    text = Some(checker.text(written)?);
                    ("text", false)
                }
                Feature::By(number) => {
                    by = Some(checker.number(number)?);
                    ("`by`", true)
                }
                Feature::Size(number) => {
                    size = Some(checker.number(number)?);
                    ("`size`", true)
                }
                Feature::Toward(vector) => {
                    toward = Some(checker.typed(vector, &Type::Vector)?);
                    ("`toward`", false)
                }
                Feature::Key(_) => return checker.bad(*span, LookProblem::NotFor(target)),
                color => return checker.color(color, *span).map(|color| colors.push(color)),
            };
            if let Some(&(_, first)) = seen.iter().find(|(other, _)| *other == what) {
                return checker.bad(*span, LookProblem::Second { what, first });
            }
            seen.push((what, *span));
            match is_line && !suits_line {
                true => checker.bad(*span, LookProblem::NotFor(target)),
                false => Ok(()),
            }
        });
        are_sound?;
        let sprite =
            self.maybe(rows, |checker, (span, rows)| checker.sprite(rows, &colors, span))?;
        let (is_hidden, shape) = (is_hidden(&features[0].1), sprite.or(shape));
        Ok(Look { span, things: things?, is_hidden, colors, by, shape, text, size, toward })
    }

    fn color(&mut self, feature: &Feature<'a>, span: Span) -> Checked<Rgb> {
        let (color, span, problem) = match feature {
            Feature::Hex(digits) => (Rgb::from_hex(digits), span, LookProblem::BadHex),
            Feature::Light(word) => {
                (Rgb::named(word.text).map(Rgb::light), word.span, LookProblem::NotAColor)
            }
            Feature::Dark(word) => {
                (Rgb::named(word.text).map(Rgb::dark), word.span, LookProblem::NotAColor)
            }
            Feature::Word(word) => (Rgb::named(word.text), span, LookProblem::UnknownWord),
            _ => (None, span, LookProblem::NotAColor),
        };
        color.map_or_else(|| self.bad(span, problem), Ok)
    }

    fn sprite(&mut self, rows: &[(Span, String)], colors: &[Rgb], span: Span) -> Checked<Shape> {
        let (first, width) = (rows[0].0, rows[0].1.chars().count());
        if rows.len() > MAX_SPRITE || !(1..=MAX_SPRITE).contains(&width) {
            return self.bad(span, LookProblem::SpriteSize);
        }
        let pixel = |written: char| match written {
            '.' => Ok(Pixel::Clear),
            '#' => Ok(Pixel::Own),
            _ => (written.to_digit(10).and_then(|place| colors.get(place as usize)))
                .map(|&color| Pixel::Fixed(color))
                .ok_or(written),
        };
        let mut pixels = Vec::new();
        for (span, row) in rows {
            pixels.push(match row.chars().map(pixel).collect::<Result<Vec<_>, _>>() {
                Ok(row) if row.len() == width => row,
                Ok(_) => self.bad(*span, LookProblem::RaggedSprite { first })?,
                Err(pixel) => {
                    self.bad(*span, LookProblem::BadPixel { pixel, colors: colors.len() })?
                }
            });
        }
        Ok(Shape::Sprite(pixels.into()))
    }
}

fn is_hidden(feature: &Feature) -> bool {
    matches!(feature, Feature::Word(word) if word.text == "hidden")
}

fn shape_named(word: &str) -> Option<Shape> {
    Shape::NAMED.into_iter().find(|(name, _)| *name == word).map(|(_, shape)| shape)
}
