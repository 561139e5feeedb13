//! Decides which picture of a level file each title belongs to.
//!
//! Collections put titles above their pictures or below them. A title goes to the picture that its
//! paragraph touches. Where that does not settle it, a `Title:` goes to the picture above unless
//! that one already has its own, and other text to the picture below.

/// A level's name, as far as the text above its picture gives it.
#[derive(Default)]
pub struct Name {
    pub text: Option<String>,
    /// Whether it comes from a key such as `Title:`.
    keyed: bool,
}

/// The text between two pictures, or at one end of the file.
#[derive(Default)]
pub struct Gap {
    /// The paragraph that touches the picture above, once a blank line has ended it.
    first: Option<Paragraph>,
    /// The latest titles among the paragraphs that touch no picture.
    middle: Paragraph,
    current: Paragraph,
}

#[derive(Default)]
struct Paragraph {
    keyed: Option<String>,
    bare: Option<String>,
    /// What `bare` was when a comment that may run over several lines began.
    before_comment: Option<Option<String>>,
}

impl Gap {
    pub fn blank_line(&mut self) {
        let ended = std::mem::take(&mut self.current);
        if self.first.is_none() {
            self.first = Some(ended);
        } else {
            self.middle.update(ended);
        }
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
    pub fn bare_title(&mut self, title: &str) {
        let is_quoted = ['\'', '"'].iter().any(|&q| title.starts_with(q) && title.ends_with(q));
        match &mut self.current.bare {
            _ if !title.contains(char::is_alphanumeric) => {}
            Some(above) if is_quoted => above.extend([" ", title]),
            bare => *bare = Some(title.to_owned()),
        }
    }

    pub fn comment_begins(&mut self) {
        self.current.before_comment = Some(self.current.bare.clone());
    }

    pub fn comment_ends(&mut self) {
        self.current.bare = self.current.before_comment.take().flatten();
    }

    /// Completes the name of the picture above, if any, and begins that of the one below.
    pub fn close(mut self, above: Option<&mut Name>, picture_follows: bool) -> Name {
        if !picture_follows {
            self.blank_line();
        }
        let Self { first, mut middle, mut current } = self;
        let touches_both = first.is_none();
        let mut first = first.unwrap_or_default();
        if let Some(above) = above {
            let undecided = if touches_both { &mut current } else { &mut middle };
            let keyed = first.keyed.take().or_else(|| undecided.keyed.take_if(|_| !above.keyed));
            if keyed.is_some() {
                *above = Name { text: keyed, keyed: true };
            } else if above.text.is_none() {
                above.text = first.bare.take();
            }
        }
        // A `Title:` further up than the nearest bare title is the whole collection's.
        let mut nearest = [current, middle, first].into_iter().map(|paragraph| Name {
            keyed: paragraph.keyed.is_some(),
            text: paragraph.keyed.or(paragraph.bare),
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
