//! Decides which picture of a level file each title belongs to.
//!
//! Collections put titles above their pictures or below them. A title goes to the picture that its
//! paragraph touches. Where that does not settle it, a `Title:` goes to the picture above unless
//! that one already has its own, and other text to the picture below.

use super::expects::Stated;

/// A level's name, as far as the text above its picture gives it.
#[derive(Default)]
pub struct Name {
    pub text: Option<String>,
    /// Whether it comes from a key such as `Title:`.
    keyed: bool,
    /// The `Expect:` lines that came with it.
    pub expects: Vec<Stated>,
}

/// The text between two pictures, or at one end of the file.
#[derive(Default)]
pub struct Gap {
    /// The paragraph that touches the picture above, once a blank line has ended it.
    first: Option<Paragraph>,
    /// The latest titles among the paragraphs that touch no picture.
    middle: Paragraph,
    current: Paragraph,
    /// Whether the latest title in `middle` has no key.
    middle_ends_bare: bool,
}

#[derive(Default)]
struct Paragraph {
    keyed: Option<String>,
    bare: Option<String>,
    /// What `bare` was when a comment that may run over several lines began.
    before_comment: Option<Option<String>>,
    /// How many lines came before the one at hand.
    lines: usize,
    /// Whether `bare` is a line of text that follows another, as in notes.
    bare_is_note: bool,
    /// Whether `bare` has a colon, and so is a key after all if another key follows.
    bare_may_be_key: bool,
    /// Whether the rest of its text is notes: those of a solution, or a comment that has no end.
    is_muted: bool,
}

impl Gap {
    pub fn blank_line(&mut self) {
        let ended = std::mem::take(&mut self.current);
        if self.first.is_none() {
            self.first = Some(ended);
        } else {
            if ended.keyed.is_some() || ended.bare.is_some() {
                self.middle_ends_bare = ended.keyed.is_none();
            }
            self.middle.update(ended);
        }
    }

    /// Follows each line that is not blank.
    pub fn line_ends(&mut self) {
        self.current.lines += 1;
    }

    pub fn opens_paragraph(&self) -> bool {
        self.current.lines == 0
    }

    pub fn keyed_title(&mut self, title: &str) {
        if title.is_empty() {
            return;
        }
        // A second one cannot be for the same picture.
        if self.current.keyed.is_some() {
            self.blank_line();
        }
        self.current.keyed = Some(title.to_owned());
    }

    /// A line in quotes adds to the title above it. Any other replaces it.
    pub fn bare_title(&mut self, title: &str, is_comment: bool) {
        let is_quoted = ['\'', '"'].iter().any(|&q| title.starts_with(q) && title.ends_with(q));
        let current = &mut self.current;
        match &mut current.bare {
            _ if !title.contains(char::is_alphanumeric) || (current.is_muted && !is_comment) => {}
            Some(above) if is_quoted => above.extend([" ", title]),
            bare => {
                *bare = Some(title.to_owned());
                current.bare_is_note = !is_comment && current.lines > 0;
                current.bare_may_be_key = false;
            }
        }
    }

    /// A line such as `Part one: easy` is a title if it opens a paragraph with no other key. Where
    /// only one word comes before the colon, any other title is preferred.
    pub fn other_key(&mut self, line: &str, may_be_title: bool, follows_picture: bool) {
        let is_phrase = line.split(':').next().is_some_and(|key| key.trim().contains(' '));
        let is_named =
            |paragraph: &Paragraph| paragraph.keyed.is_some() || paragraph.bare.is_some();
        let has_rival = is_named(&self.middle)
            || (!follows_picture && self.first.as_ref().is_some_and(is_named));
        let touches_above = follows_picture && self.first.is_none();
        if may_be_title && self.opens_paragraph() && !touches_above && (is_phrase || !has_rival) {
            self.bare_title(line, false);
            self.current.bare_may_be_key = true;
        } else if self.current.bare_may_be_key {
            self.current.bare = None;
        }
    }

    /// The last text before a stored solution is its title, and what follows it is its notes.
    pub fn solution(&mut self) {
        if self.opens_paragraph() {
            self.middle.bare = None;
        }
        self.current.bare = None;
        self.mute();
    }

    pub fn mute(&mut self) {
        self.current.is_muted = true;
    }

    pub fn comment_begins(&mut self) {
        self.current.before_comment = Some(self.current.bare.clone());
    }

    pub fn comment_ends(&mut self) {
        self.current.bare = self.current.before_comment.take().flatten();
        self.current.is_muted = false;
    }

    /// Completes the name of the picture above, if any, and begins that of the one below.
    pub fn close(mut self, above: Option<&mut Name>, picture_follows: bool) -> Name {
        if !picture_follows {
            self.blank_line();
        }
        let Self { first, mut middle, mut current, middle_ends_bare } = self;
        let touches_both = first.is_none();
        let mut first = first.unwrap_or_default();
        if let Some(above) = above {
            let undecided = if touches_both { &mut current } else { &mut middle };
            let keyed = first.keyed.take().or_else(|| undecided.keyed.take_if(|_| !above.keyed));
            if keyed.is_some() {
                (above.text, above.keyed) = (keyed, true);
            } else if above.text.is_none() {
                above.text = first.bare.take();
            }
            first.bare.take_if(|_| first.bare_is_note);
        } else if middle_ends_bare {
            middle.keyed = None;
        }
        // A `Title:` further up than the nearest bare title is the whole collection's.
        let mut nearest = [current, middle, first].into_iter().map(|paragraph| Name {
            keyed: paragraph.keyed.is_some(),
            text: paragraph.keyed.or(paragraph.bare),
            expects: Vec::new(),
        });
        nearest.find(|name| name.text.is_some()).unwrap_or_default()
    }
}

impl Paragraph {
    fn update(&mut self, later: Self) {
        self.keyed = later.keyed.or(self.keyed.take());
        self.bare = later.bare.or(self.bare.take());
    }
}
