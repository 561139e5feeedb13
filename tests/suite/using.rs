//! `use`: one spec takes in the rules of another.

use crate::support::{Folder, snapshot};

const COUNT: &str =
    "param top = 3\nvar n in 0..9 = 0\nmove up { n += 1 }\nwin when n == top\nlevel";

#[test]
fn a_path_starts_at_the_folder_of_the_spec_that_names_it() {
    let folder = Folder::new().with("a.puzzle", "use \"lib/b.puzzle\"\nparam top = 7\nlevel");
    std::fs::create_dir(folder.path("lib")).unwrap();
    let folder = folder
        .with("lib/b.puzzle", "use \"c.puzzle\"\nmove leap { require n < 6; n += 3 }")
        .with("lib/c.puzzle", format!("\u{feff}{}", COUNT.replace('\n', "\r\n")));
    assert_eq!(folder.run(&["a.puzzle", "--json"]).expect_code(0).costs(), ["3"]);
}

#[test]
fn what_cannot_be_used_is_refused() {
    let uses =
        ["\"a.puzzle\"", "\"b.puzzle\"", "\"no.puzzle\"", "\"c.txt\"", "\"d.puzzle\"", "sokobam"];
    let transcript = |what: &str| {
        let folder = Folder::new()
            .with("a.puzzle", format!("use {what}\nlevel"))
            .with("b.puzzle", "use \"a.puzzle\"")
            .with("c.txt", COUNT)
            .with("d.puzzle", COUNT.replace("n += 1", "m += 1"));
        folder.run(&["a.puzzle"]).expect_code(2).transcript()
    };
    snapshot("errors", "use", &uses.map(transcript).concat());
}
