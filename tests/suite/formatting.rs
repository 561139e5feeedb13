//! `fmt`.

use std::fs;

use puzzle_run::editor::{apply, format};

use crate::support::{Folder, read, root, run_with, section, snapshot, stems};

const MESSY: &str = r#"

  // A title, and its comment.   
puzzle    "Messy  //  one"   ;


tile floor '.','_'
   tile  wall '#'	solid // Blocks.
tile précipice 0 .. 9   //  Deep.
tile 山 ' '
piece hero 'S'{fuel in 0..3=3,
seen=false}
pieces box 'b' shaped up to 2*2
pieces flag
glyph '*'=wall+box
glyph 10= flag(value=- 1)
enum side
{west,east}
var visits [ cells ] [side]in -1..9=-1
def near ( a,b )=distance( a , b )<2 and
not a==b
            or false
def odd = [1,
// Inside a list.
3 ,(5+
7)
]
rule rest(){ ; }
rule wait() {

}
move walk(d in orthogonal where d!=-up)
as "{ d.letter }  {1+1}" cost if d . row>0 then 2
else 1
{   step hero -d pushing all box;hero.fuel-=1;


// Why.
if any b in box:b on was (hero){charge (1)
}
else if hero.fuel<-0 { lose }
else{ for b in box toward(0,1){try step b 2*d
else try step b (1,-1)
} }
  // Nothing more.

}
when hero enters wall{stop}
when b in box leaves floor {set here to précipice (3)}
win when hero on last(cells);lose when false
level"One"(rows=1,cols=2)expect 1   """  // Kept.
  S .  
      
  """   // The end."#;

fn formatted(bytes: &[u8]) -> Vec<u8> {
    apply(bytes, &format("spec", bytes).unwrap_or_else(|error| panic!("{error}")))
}

#[test]
fn the_layout() {
    let once = run_with(&["fmt", "-"], MESSY).expect_code(0).stdout;
    snapshot("writing", "fmt", &(section("before", MESSY) + &section("after", &once)));
    assert_eq!(run_with(&["fmt", "--check", "-"], &once).expect_code(0).stdout, "");
    assert!(once.contains("\"\"\"  // Kept.\n  S .  \n      \n  \"\"\""));
}

#[test]
fn every_spec_of_the_project_can_be_formatted_for_good() {
    for folder in ["examples", "tests/corners"] {
        for name in stems(folder, "puzzle") {
            let once =
                formatted(&fs::read(root().join(format!("{folder}/{name}.puzzle"))).unwrap());
            assert_eq!(format(&name, &once).unwrap(), [], "{name}");
        }
    }
    assert_eq!(format("new", read("src/cli/new.puzzle").as_bytes()).unwrap(), []);
    assert_eq!(formatted(b" \n;\n"), b"");
    let comments = "// Again.\n\n".repeat(40);
    assert_eq!(
        formatted(format!("{comments}  level").as_bytes()),
        format!("{comments}level\n").as_bytes()
    );
}

#[test]
fn encodings_and_line_ends_are_kept() {
    type Save = fn(&str) -> Vec<u8>;
    let ways: [Save; 5] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('山', "ü").chars().map(|c| c as u8).collect(),
        |text| {
            format!("\u{feff}{}", text.replace('\n', "\r\n"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let messy = MESSY.replace('山', "ü");
    let clean = String::from_utf8(formatted(messy.as_bytes())).unwrap();
    for (index, save) in ways.into_iter().enumerate() {
        assert!(formatted(&save(&messy)) == save(&clean), "way {index}");
    }
}

#[test]
fn check_changes_nothing_and_a_broken_file_is_left_alone() {
    let (broken, mistyped) = ("move  walk {", "win  when nonsense");
    let folder =
        Folder::new().with("a.puzzle", broken).with("b.puzzle", mistyped).with("c.txt", mistyped);
    assert_eq!(
        folder.run(&["fmt", "--check", "b.puzzle"]).expect_code(1).stdout,
        "b.puzzle is not formatted\n"
    );
    assert_eq!(read(folder.path("b.puzzle")), mistyped);
    assert!(folder.run(&["fmt", "."]).expect_code(2).stderr.contains("a.puzzle:1:"));
    let texts = ["a.puzzle", "b.puzzle", "c.txt"].map(|name| read(folder.path(name)));
    assert_eq!(texts, [broken, "win when nonsense\n", mistyped]);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
#[cfg(unix)]
fn permissions_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::new().with("private.puzzle", " level").with("locked.puzzle", " level");
    let set_mode = |name, mode| {
        fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap()
    };
    set_mode("private.puzzle", 0o640);
    set_mode("locked.puzzle", 0o444);
    symlink("private.puzzle", folder.path("link")).unwrap();
    assert!(
        folder
            .run(&["fmt", "link", "locked.puzzle"])
            .expect_code(2)
            .stderr
            .contains("is read-only")
    );
    assert!(folder.path("link").is_symlink());
    assert_eq!(
        fs::metadata(folder.path("private.puzzle")).unwrap().permissions().mode() & 0o777,
        0o640
    );
    assert_eq!(
        ["private.puzzle", "locked.puzzle"].map(|it| read(folder.path(it))),
        ["level\n", " level"]
    );
}
