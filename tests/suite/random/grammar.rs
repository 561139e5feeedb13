//! A weighted grammar that grows as a spec declares things, so that whatever it yields is well typed.
//!
//! The files in `forms/` are divided into sections, `[name PARAMETER…]`, which a spec takes up as
//! it needs them. Each line is a form: a symbol, a weight and a template, in which `$symbol` is a
//! hole. A template may open with directions, ended by `=>`, that hold for the rest of it:
//!
//! | direction | meaning |
//! | --- | --- |
//! | `x=symbol` | `$x` is one expansion of the symbol, however often it is used |
//! | `x:symbol,…` | `$x` is a new name, and a likely expansion of each of these symbols |
//! | `x:names` | `$x` is a new name, and no more |
//! | `?word` | the form is of no use where the word is barred |
//! | `!word` | likewise, and it bars the word |
//! | `+section` | that section's forms are on offer |

use super::dice::Dice;

const FILES: [&str; 7] = [
    include_str!("forms/lists.txt"),
    include_str!("forms/expressions.txt"),
    include_str!("forms/statements.txt"),
    include_str!("forms/declarations.txt"),
    include_str!("forms/clock.txt"),
    include_str!("forms/themes.txt"),
    include_str!("forms/tiny.txt"),
];

/// The weight of a name in scope: code that ignores its arguments tests little.
const NAME_WEIGHT: f64 = 14.0;
/// A form's weight is multiplied by this for each open expansion of a symbol that it would reopen.
const DECAY: f64 = 0.45;
const MAX_DEPTH: usize = 24;
const FORMS_TRIED: usize = 6;

struct Form {
    symbol: String,
    weight: f64,
    template: String,
}

pub struct Grammar<'a> {
    dice: &'a Dice,
    forms: Vec<Form>,
    barred: Vec<String>,
    /// The symbols being expanded, outermost first.
    open: Vec<String>,
    names: usize,
}

impl<'a> Grammar<'a> {
    pub fn new(dice: &'a Dice) -> Self {
        Self { dice, forms: Vec::new(), barred: Vec::new(), open: Vec::new(), names: 0 }
    }

    /// Takes up the forms of every section with this name, given a value for each parameter.
    pub fn offer(&mut self, section: &str, arguments: &[&str]) {
        let mut parameters = None;
        for line in FILES.iter().flat_map(|file| file.lines()) {
            if let Some(heading) = line.strip_prefix('[') {
                let words = heading.trim_end_matches(']').split(' ');
                let (upper, name): (Vec<_>, Vec<_>) =
                    words.partition(|word| word.starts_with(char::is_uppercase));
                parameters = (name.join(" ") == section).then_some(upper);
            } else if let Some(parameters) = &parameters
                && line.starts_with(char::is_alphabetic)
            {
                let given = parameters.iter().zip(arguments);
                let line =
                    given.fold(line.to_owned(), |line, (name, value)| line.replace(name, value));
                let mut words = line.split_whitespace();
                let symbol = words.next().expect("a form has a symbol");
                let weight: f64 =
                    words.next().and_then(|word| word.parse().ok()).expect("a form has a weight");
                // Each spec leans on forms of its own, so that rare ones meet each other.
                let leaning = self.dice.pick(&[0.2, 0.5, 1.0, 1.0, 1.0, 3.0]);
                self.add(symbol, weight * leaning, &words.collect::<Vec<_>>().join(" "));
            }
        }
    }

    pub fn add(&mut self, symbol: &str, weight: f64, template: &str) {
        self.forms.push(Form { symbol: symbol.to_owned(), weight, template: template.to_owned() });
    }

    pub fn bar(&mut self, word: &str) {
        self.barred.push(word.to_owned());
    }

    pub fn new_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Fills a template's holes, unless one of them has nothing on offer.
    pub fn fill(&mut self, template: &str) -> Option<String> {
        let (forms, barred) = (self.forms.len(), self.barred.len());
        let text = self.fill_in_scope(template);
        self.forms.truncate(forms);
        self.barred.truncate(barred);
        text
    }

    fn fill_in_scope(&mut self, template: &str) -> Option<String> {
        let (directions, body) = split_template(template);
        let mut fixed = Vec::new();
        for direction in directions {
            if let Some((hole, symbol)) = direction.split_once('=') {
                fixed.push((hole, self.expand(symbol)?));
            } else if let Some((hole, symbols)) = direction.split_once(':') {
                let name = self.new_name(hole);
                symbols.split(',').for_each(|symbol| self.add(symbol, NAME_WEIGHT, &name));
                fixed.push((hole, name));
            } else if let Some(section) = direction.strip_prefix('+') {
                self.offer(section, &[]);
            } else if let Some(word) = direction.strip_prefix('!') {
                self.bar(word);
            }
        }
        let mut parts = body.split('$');
        let mut text = parts.next()?.to_owned();
        for part in parts {
            let (hole, rest) = split_hole(part);
            match fixed.iter().find(|(name, _)| *name == hole) {
                Some((_, value)) => text += value,
                None => text += &self.expand(hole)?,
            }
            text += rest;
        }
        Some(text)
    }

    fn expand(&mut self, symbol: &str) -> Option<String> {
        let usable =
            |form: &Form| form.symbol == symbol && !form.words().any(|word| self.is_barred(word));
        let forms: Vec<_> =
            self.forms.iter().enumerate().filter(|(_, form)| usable(form)).collect();
        if self.open.len() == MAX_DEPTH
            || forms.iter().all(|(_, form)| form.needs().any(|needed| needed == symbol))
        {
            return None;
        }
        self.open.push(symbol.to_owned());
        // Sorting by an exponential draw over the weight gives a weighted order without repeats.
        let draw = |(index, form): (usize, &Form)| {
            (-self.dice.fraction().ln() / self.weight_here(form), index)
        };
        let mut order: Vec<_> = forms.into_iter().map(draw).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut tried = order.into_iter().take(FORMS_TRIED);
        let text = tried.find_map(|(_, index)| self.fill(&self.forms[index].template.clone()));
        self.open.pop();
        text
    }

    fn is_barred(&self, word: &str) -> bool {
        self.barred.iter().any(|barred| barred == word)
    }

    fn weight_here(&self, form: &Form) -> f64 {
        let reopened =
            form.needs().map(|needed| self.open.iter().filter(|open| *open == needed).count());
        form.weight * DECAY.powi(reopened.sum::<usize>() as i32)
    }
}

impl Form {
    /// The words that must not be barred.
    fn words(&self) -> impl Iterator<Item = &str> {
        split_template(&self.template).0.filter_map(|direction| direction.strip_prefix(['?', '!']))
    }

    /// The symbols that it expands.
    fn needs(&self) -> impl Iterator<Item = &str> {
        let (directions, body) = split_template(&self.template);
        let fixed = directions.filter_map(|direction| Some(direction.split_once('=')?.1));
        fixed.chain(body.split('$').skip(1).map(|part| split_hole(part).0))
    }
}

/// A template's directions and its text.
fn split_template(template: &str) -> (impl Iterator<Item = &str>, &str) {
    let (directions, body) = template.split_once(" => ").unwrap_or(("", template));
    (directions.split_whitespace(), body)
}

/// Splits what follows a `$` into the hole's name and the text after it.
fn split_hole(part: &str) -> (&str, &str) {
    part.split_at(part.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(part.len()))
}
