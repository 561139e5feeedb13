use std::fs;

use puzzle_run::workbench::play::{Game, Key};
use puzzle_run::workbench::render::appearance::{Appearance, Label, Shape};
use puzzle_run::workbench::render::board::Painter;
use puzzle_run::workbench::render::ink::Ink;
use puzzle_run::workbench::render::palette::Rgb;
use puzzle_run::workbench::render::stylist::Stylist;
use puzzle_run::{Played, Position, Puzzle};

use super::run_in;
use crate::support::Folder;

const RED: Rgb = Rgb(0xdc, 0x32, 0x32);
const GREEN: Rgb = Rgb(0x2e, 0xa0, 0x4f);
const BLUE: Rgb = Rgb(0x2f, 0x6f, 0xde);

const RULES: &str = "tile floor '.'\ntile goal 'G'\npiece hero 'H' { steps in 0..9 = 0 }
pieces gem 'x' 'y' ghost\nvar clock in 0..9 = 0
move go(d in horizontal) as \"{d.letter}\" { step hero d; hero.steps += 1; clock += 1 }
move wait {}\nwin when hero on goal and not gem is gone\n";

fn spec(more: &str, picture: &str) -> String {
    format!("{RULES}{more}\nlevel \"\"\"\n{picture}\n\"\"\"\n")
}

fn start(spec: &str) -> (Puzzle, Position) {
    let puzzle = Puzzle::parse("spec", spec).unwrap();
    let start = Position::start(&puzzle, &puzzle.levels()[0]).unwrap();
    (puzzle, start)
}

fn play(position: &Position, label: &str) -> Position {
    let offer = position.moves().unwrap().into_iter().find(|it| it.label() == label).unwrap();
    let Played::Legal(next) = position.play(&offer).unwrap() else { panic!("{label}") };
    next
}

fn appearance(spec: &str) -> Appearance {
    let (puzzle, start) = start(spec);
    Stylist::new(&puzzle).describe(&start)
}

fn piece_colors(appearance: &Appearance) -> Vec<Rgb> {
    let mut bodies = Vec::from_iter(&appearance.bodies);
    bodies.sort_by_key(|body| body.cells[0]);
    bodies.iter().map(|body| body.mark.color).collect()
}

/// Each frame of a GIF as a viewer shows it, as rows of pixels.
fn frames(spec: &str, path: &str) -> Vec<Vec<Vec<Rgb>>> {
    let folder = Folder::new().with("spec.puzzle", spec);
    let outcome = run_in(&folder, &format!("replay spec.puzzle {path} --gif out.gif"));
    assert_eq!(outcome.stderr, "");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(fs::File::open(folder.path("out.gif")).unwrap()).unwrap();
    let mut screen = vec![vec![Rgb(0, 0, 0); decoder.width().into()]; decoder.height().into()];
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let [left, top, cols] = [frame.left, frame.top, frame.width].map(usize::from);
        for (at, pixel) in frame.buffer.chunks(4).enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            screen[top + at / cols][left + at % cols] = Rgb(pixel[0], pixel[1], pixel[2]);
        }
        frames.push(screen.clone());
    }
    frames
}

/// The columns in which a frame has a colour.
fn columns_with(frame: &[Vec<Rgb>], color: Rgb) -> Vec<usize> {
    (0..frame[0].len()).filter(|&x| frame.iter().any(|row| row[x] == color)).collect()
}

#[test]
fn with_no_looks_values_differ_and_initials_are_colours() {
    let [hero, x, y] = piece_colors(&appearance(&spec("", "HxyG")))[..] else { panic!() };
    assert!(hero != x && hero != y && x != y);
    let initials = spec("", "HgrG").replace("'x' 'y'", "'r' 'g'");
    assert_eq!(piece_colors(&appearance(&initials))[1..], [GREEN, RED]);
    let grounds = appearance("tile paper 1..3\nlevel \"\"\"\n123\n\"\"\"").grounds;
    let [one, two, three] = [0, 1, 2].map(|cell| grounds[cell].color);
    assert!(one != two && one != three && two != three);
}

#[test]
fn a_later_look_overrides_only_what_it_gives_and_only_while_it_holds() {
    let looks = "look gem { red green }\nlook hero { star, size 50 }
        look hero where clock > 0 { #00f \"{hero.steps}\" }\nlook goal where clock > 0 { red }";
    let (puzzle, start) = start(&spec(looks, "H.yxG"));
    let stylist = Stylist::new(&puzzle);
    let [before, after] = [&start, &play(&start, "r")].map(|it| stylist.describe(it));
    assert_eq!(piece_colors(&before), [BLUE, GREEN, RED]);
    assert_eq!(piece_colors(&after), [Rgb(0, 0, 255), GREEN, RED]);
    let hero = after.bodies.last().unwrap();
    assert_eq!((&hero.mark.shape, hero.mark.size), (&Shape::Star, 50));
    assert!(hero.label == Label::Given("1".into()));
    assert!(before.grounds[4].color != Some(RED) && after.grounds[4].color == Some(RED));
}

#[test]
fn looks_change_neither_the_states_nor_the_plain_board() {
    let looks = "look g in gem where g.value == 1 { hidden }\nlook cells { red ring \"?\" }";
    let [plain, dressed] = ["", looks].map(|looks| {
        let spec = spec(looks, "Hxy.G").replace("move wait {}", "move swap { cycle gem }");
        let folder = Folder::new().with("spec.puzzle", spec.replace("+= 1", "= 1"));
        ["replay spec.puzzle --show", "explore spec.puzzle"].map(|line| {
            let outcome = run_in(&folder, line);
            assert_eq!(outcome.code, 0, "{}", outcome.stderr);
            outcome.stdout
        })
    });
    assert_eq!(plain, dressed);
}

#[test]
fn look_and_the_words_of_features_are_still_names() {
    let spec = "var look in 0..1 = 0\nvar size = false\nparam key = 1\nrule look() { look = key }
        move look {\nlook()\nsize = true\n}\nwin when size\nlook look { hidden }
        look move look { key 'l' }\nlevel";
    let values: Vec<_> = start(spec).1.shown_values().map(|(name, _)| name).collect();
    assert_eq!(values, ["size"]);
}

#[test]
fn hidden_values_are_not_shown_but_are_still_values() {
    let shown = |looks| {
        let folder = Folder::new().with("spec.puzzle", spec(looks, "HxG"));
        let text = run_in(&folder, "replay spec.puzzle --show").stdout;
        [text.contains("clock = 1"), text.contains("hero.steps = 1")]
    };
    assert_eq!(shown("look clock { hidden }"), [false, true]);
    assert_eq!(shown("look hero.steps { hidden }"), [true, false]);
    assert_eq!(start(&spec("look clock { hidden }", "HxG")).1.values().len(), 2);
}

#[test]
fn a_fault_leaves_out_one_thing_and_endless_work_the_rest() {
    let looks = "look g in gem { red, by 1 / g.value }\nlook goal { green }
        look hero where any n in 0..9000000000000: n < 0 { red }\nlook goal { red }";
    let (puzzle, start) = start(&spec(looks, "HxyG"));
    let stylist = Stylist::new(&puzzle);
    for _ in 0..1000 {
        let appearance = stylist.describe(&start);
        let colors = piece_colors(&appearance);
        assert!(colors[0] != RED && colors[1] != RED && colors[2] == RED);
        assert_eq!(appearance.grounds[3].color, Some(GREEN));
    }
    assert!(stylist.trouble().unwrap().message().contains("take too long"));
}

#[test]
fn no_built_in_look_fails_at_the_start_of_a_level() {
    for (name, _) in Puzzle::built_ins() {
        let puzzle = Puzzle::built_in(name).unwrap();
        let painter = Painter::new(&puzzle, Ink::new(true));
        for level in puzzle.levels() {
            painter.draw(&Position::start(&puzzle, level).unwrap());
            assert_eq!(painter.trouble().map(ToString::to_string), None);
        }
    }
}

#[test]
fn pieces_with_no_place_keep_their_order_in_a_look() {
    let spec = "tile floor '.'\npieces heap { nuts in 0..9 }
        start { for n in [2, 0, 1] { add heap(nuts = n) } }
        look c in cells { red green blue, by heap[c.col].nuts }\nlevel \"\"\"\n...\n\"\"\"";
    let colors: Vec<_> = appearance(spec).grounds.iter().flat_map(|it| it.color).collect();
    assert_eq!(colors, [BLUE, RED, GREEN]);
}

#[test]
fn a_key_plays_its_move_or_steps_through_its_choices() {
    let (_, start) = start(&spec("look move wait { key 'w' }\nlook move go { key 'g' }", "xH.G"));
    let mut game = Game::new(start).unwrap();
    for key in [Key::Own('w'), Key::Own('g'), Key::Own('g'), Key::Enter] {
        game.press(key).unwrap();
    }
    assert_eq!(game.position().path(), ["wait", "r"]);
}

#[test]
fn a_line_and_a_sprite_are_drawn_where_they_lie() {
    let looks = "look [[hero.cell, first(goal)]] { red }
        look hero { green, sprite \"#.\" \"#.\", size 100, toward down }";
    let frames = frames(&spec(looks, "H..G"), "r");
    let [first, last] = [&frames[0], &frames[frames.len() - 1]];
    let (sprite, line) = (columns_with(first, GREEN), columns_with(first, RED));
    // It fills the right half of a cell of 56 pixels, and the line ends in the middle of one.
    assert_eq!(sprite.len(), 28);
    assert!((line[line.len() - 1] - sprite[0]).abs_diff(3 * 56) < 5, "{line:?}");
    assert_eq!(columns_with(last, GREEN)[0], sprite[0] + 56);
    assert_eq!(columns_with(last, RED)[0], line[0] + 56);
}

#[test]
fn a_hexagon_narrows_to_its_top() {
    let spec = spec("board hex\ntile gap ' ' solid\nlook goal { red }", "H G\n x");
    let widths = frames(&spec, "")[0].clone().into_iter();
    let widths = widths.map(|row| row.iter().filter(|&&pixel| pixel == RED).count());
    let widths: Vec<_> = widths.filter(|&width| width > 0).collect();
    let widest = widths[widths.len() / 2];
    assert!(widths[0] < 6 && widths[8] < widest - 10 && widest < widths.len(), "{widths:?}");
}

#[test]
fn layers_stand_a_blank_cell_apart() {
    let frames = frames(&spec("board layers\nlook cells { red }", "H.G|.x."), "");
    let columns = columns_with(&frames[0], RED);
    let gap = columns.windows(2).max_by_key(|pair| pair[1] - pair[0]).unwrap();
    assert!(gap[1] - gap[0] > 56);
    let row = frames[0].iter().find(|row| row[gap[0]] == RED).unwrap();
    assert_eq!(row[gap[0] + 28], Rgb(255, 255, 255));
}

#[test]
fn a_piece_that_wraps_is_never_seen_in_the_middle() {
    let frames = frames(&spec("board wraps\nlook hero { red }", "H..x..G"), "l");
    let middle = |frame: &[Vec<Rgb>]| {
        Vec::from_iter(frame.iter().take(100).map(|row| row[110..310].to_vec()).skip(50))
    };
    assert!(frames.iter().all(|frame| middle(frame) == middle(&frames[0])));
    let [first, last] = [&frames[0], &frames[frames.len() - 1]].map(|it| columns_with(it, RED)[0]);
    assert_eq!(last - first, 6 * 56);
}
