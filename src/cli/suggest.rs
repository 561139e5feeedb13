//! "Did you mean", for names that are typed on the command line.

/// A question about the known name that is nearest to `typed`, if any is near.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let typed = typed.to_lowercase();
    let length = typed.chars().count();
    let near = known.into_iter().filter_map(|name| {
        let lowered = name.to_lowercase();
        let distance = strsim::osa_distance(&typed, &lowered);
        let is_part = length >= 3 && lowered.contains(&typed);
        (distance <= length / 3 || is_part).then_some((distance, name))
    });
    near.min_by_key(|&(distance, _)| distance).map(|(_, name)| format!("did you mean `{name}`?"))
}
