//! Random and simpler values for params that are lists or text.

use serde_json::Value as Json;

use super::amount::Span;
use super::dice::Dice;

/// A value of the same shape, with its numbers and its characters in new places. With a span, the
/// numbers are new.
pub fn shuffled(json: &str, span: Option<Span>, dice: &mut Dice) -> String {
    let mut value = serde_json::from_str(json).unwrap_or(Json::Null);
    let (mut scalars, mut letters) = (Vec::new(), Vec::new());
    each_leaf(&mut value, &mut |leaf| match leaf {
        Json::String(text) => letters.extend(text.chars()),
        other => scalars.push(other.clone()),
    });
    dice.shuffle(&mut scalars);
    dice.shuffle(&mut letters);
    each_leaf(&mut value, &mut |leaf| match (&*leaf, span) {
        (Json::String(text), _) => {
            *leaf = text.chars().filter_map(|_| letters.pop()).collect::<String>().into()
        }
        (Json::Number(_), Some(span)) => *leaf = span.roll(dice).into(),
        _ => *leaf = scalars.pop().unwrap_or_default(),
    });
    value.to_string()
}

fn each_leaf(value: &mut Json, visit: &mut impl FnMut(&mut Json)) {
    match value {
        Json::Array(members) => members.iter_mut().for_each(|member| each_leaf(member, visit)),
        leaf => visit(leaf),
    }
}

/// How many members a value has, if it is a list.
pub fn length(json: &str) -> usize {
    members(json).len()
}

/// A list less one of its members.
pub fn without(json: &str, index: usize) -> String {
    let kept = members(json).into_iter().enumerate().filter(|(at, _)| *at != index);
    kept.map(|(_, member)| member).collect::<Json>().to_string()
}

fn members(json: &str) -> Vec<Json> {
    serde_json::from_str(json).unwrap_or_default()
}
