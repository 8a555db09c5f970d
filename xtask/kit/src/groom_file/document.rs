//! Reads values out of TOML, so that every complaint names its line.

use std::fmt::Display;
use std::time::Duration;

use glam::Vec3;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::texture::to_linear;
use crate::{Error, Result};

/// A line of the file, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line(pub(super) usize);

impl Line {
    pub(super) fn error(self, problem: impl Display) -> Error {
        Error::AtLine { line: self.0, problem: problem.to_string() }
    }
}

/// "did you mean `x`?" for the closest of `known`, or else a list of the first of them.
pub(super) fn suggest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const LISTED: usize = 30;
    let mut seen = std::collections::BTreeSet::from([""]);
    let known: Vec<&str> = known.into_iter().filter(|name| seen.insert(name)).collect();
    let folded = |name: &str| name.chars().take(100).collect::<String>().to_lowercase();
    let wanted = folded(wanted);
    let likeness = |name: &str| {
        let name = folded(name);
        let holds_it = wanted.len() >= 3 && name.contains(&wanted);
        strsim::normalized_damerau_levenshtein(&wanted, &name) + if holds_it { 0.5 } else { 0.0 }
    };
    let scored = known.iter().rev().map(|name| (likeness(name), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score >= 0.5 => format!("did you mean `{}`?", excerpt(name)),
        None => "there are none to choose from".into(),
        _ => {
            let more = if known.len() > LISTED { " and more" } else { "" };
            let listed: Vec<_> = known.into_iter().take(LISTED).map(excerpt).collect();
            format!("choose from `{}`{more}", listed.join("`, `"))
        }
    }
}

/// A parsed file.
pub(crate) struct Document<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    root: DeTable<'a>,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self> {
        let ends = text.match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = [0].into_iter().chain(ends).collect();
        let document = Self { text, line_starts, root: DeTable::new() };
        match DeTable::parse(text) {
            Ok(root) => Ok(Self { root: root.into_inner(), ..document }),
            Err(error) => Err(document.locate(&error)),
        }
    }

    /// The library's complaint, with its line and the words there.
    pub(crate) fn locate(&self, error: &toml::de::Error) -> Error {
        let line = self.line_at(error.span().map_or(0, |span| span.start));
        let words = excerpt(self.text.lines().nth(line.0 - 1).unwrap_or_default());
        let message: String =
            error.message().chars().filter(|it| !it.is_control()).take(400).collect();
        line.error(format!("{message}, in `{words}`"))
    }

    /// All its entries but one.
    pub(crate) fn without(&self, key: &str) -> Spanned<DeTable<'a>> {
        let mut entries = self.root.clone();
        entries.remove(key);
        Spanned::new(0..0, entries)
    }

    fn line_at(&self, offset: usize) -> Line {
        Line(self.line_starts.partition_point(|&start| start <= offset))
    }

    pub(crate) fn root(&'a self) -> Table<'a> {
        Table { document: self, entries: &self.root, title: "the top of the file", line: Line(1) }
    }
}

/// The start of some text from the file, fit to print.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 80;
    // A no-break space from a web page, or an accent that is stored apart from its letter, would
    // look just like what it should be.
    let tame = |letter: char| match letter {
        '\u{300}'..='\u{36f}' | '\u{200b}' | '\u{3099}' | '\u{309a}' | '\u{feff}' => {
            letter.escape_unicode().to_string()
        }
        ' ' | '\t' | '\n' => " ".into(),
        _ if letter.is_control() || letter.is_whitespace() => letter.escape_unicode().to_string(),
        _ => letter.to_string(),
    };
    let start: String = text.trim().chars().take(LONGEST).map(tame).collect();
    if text.trim().chars().count() > LONGEST { start + "…" } else { start }
}

/// One table of a document.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    document: &'a Document<'a>,
    entries: &'a DeTable<'a>,
    title: &'static str,
    /// Where it starts.
    pub(super) line: Line,
}

/// A key, and where its value goes.
pub(super) type Slot<'a> = (&'static str, &'a mut dyn Field);

impl<'a> Table<'a> {
    /// Reads each key into its slot. Any key that is neither a slot nor one of `tables` is an error.
    pub(super) fn fill(&self, slots: &mut [Slot<'_>], tables: &[&str]) -> Result<()> {
        let mut keys: Vec<_> = self.entries.keys().collect();
        keys.sort_by_key(|key| key.span().start);
        for key in keys.into_iter().map(|key| key.get_ref().as_ref()) {
            if let Some((_, field)) = slots.iter_mut().find(|slot| slot.0 == key) {
                self.read(key, *field)?;
            } else if !tables.contains(&key) {
                let hint = suggest(key, slots.iter().map(|slot| slot.0).chain(tables.to_vec()));
                let problem = format!("unknown key `{}` in {}; {hint}", excerpt(key), self.title);
                return Err(self.line_of(key).error(problem));
            }
        }
        Ok(())
    }

    /// Reads one key, if the table has it.
    pub(crate) fn read(&self, key: &str, field: &mut dyn Field) -> Result<()> {
        let Some(value) = self.entries.get(key) else { return Ok(()) };
        field.read(value.get_ref()).map_err(|expected| self.must_be(key, expected))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.entries.contains_key(key)
    }

    /// The line of a key, or of the table if it lacks the key.
    pub(super) fn line_of(&self, key: &str) -> Line {
        let found = self.entries.get_key_value(key);
        found.map_or(self.line, |(key, _)| self.document.line_at(key.span().start))
    }

    /// The error for a key whose value is not as `expected`.
    pub(super) fn must_be(&self, key: &str, expected: impl Display) -> Error {
        let words = self.entries.get(key).and_then(|value| self.document.text.get(value.span()));
        self.line_of(key).error(match words {
            Some(words) => format!("`{key}` must be {expected}, not {}", excerpt(words)),
            None => format!("{} needs `{key}`: {expected}", self.title),
        })
    }

    pub(crate) fn require(&self, key: &str, ok: bool, expected: &str) -> Result<()> {
        if ok { Ok(()) } else { Err(self.must_be(key, expected)) }
    }

    /// The table under a key, if there is one.
    pub(super) fn table(&self, key: &str, title: &'static str) -> Result<Option<Self>> {
        let child = |value| self.child(value, title).ok_or_else(|| self.misshapen(key, title));
        self.entries.get(key).map(child).transpose()
    }

    /// The array of tables under a key.
    pub(super) fn tables(&self, key: &str, title: &'static str) -> Result<Vec<Self>> {
        let Some(value) = self.entries.get(key) else { return Ok(Vec::new()) };
        let items = value.get_ref().as_array();
        let tables =
            items.and_then(|items| items.iter().map(|item| self.child(item, title)).collect());
        tables.ok_or_else(|| self.misshapen(key, title))
    }

    fn misshapen(&self, key: &str, title: &str) -> Error {
        self.line_of(key).error(format!("`{key}` must be a table that starts with {title}"))
    }

    fn child(&self, value: &'a Spanned<DeValue<'a>>, title: &'static str) -> Option<Self> {
        let (entries, line) =
            (value.get_ref().as_table()?, self.document.line_at(value.span().start));
        Some(Self { entries, title, line, ..*self })
    }
}

/// Something that a TOML value can be read into.
pub(crate) trait Field {
    /// The error says what the value must be.
    fn read(&mut self, value: &DeValue<'_>) -> Result<(), &'static str>;
}

fn number(value: &DeValue<'_>) -> Option<f64> {
    let number = match value {
        DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix()).ok()? as f64,
        DeValue::Float(float) => float.as_str().parse().ok()?,
        _ => return None,
    };
    (number as f32).is_finite().then_some(number)
}

fn numbers<const N: usize>(value: &DeValue<'_>) -> Option<[f32; N]> {
    let items = value.as_array()?.iter().map(|item| Some(number(item.get_ref())? as f32));
    items.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn whole<T: TryFrom<u64>>(value: &DeValue<'_>) -> Option<T> {
    let whole = match value {
        DeValue::Integer(whole) => u64::from_str_radix(whole.as_str(), whole.radix()).ok()?,
        _ => number(value).filter(|n| n.fract() == 0.0 && (0.0..1e15).contains(n))? as u64,
    };
    whole.try_into().ok()
}

fn names(value: &DeValue<'_>) -> Option<Vec<String>> {
    match value {
        DeValue::String(name) => Some(vec![name.to_string()]),
        _ => value.as_array()?.iter().map(|item| Some(item.get_ref().as_str()?.into())).collect(),
    }
}

/// In linear RGB.
#[derive(Clone, Copy, Debug)]
pub(super) struct Colour(pub(super) Vec3);

fn colour(value: &DeValue<'_>) -> Option<Colour> {
    let Some(text) = value.as_str() else {
        return number(value)
            .map(|grey| [grey as f32; 3])
            .or(numbers(value))
            .map(|rgb| Colour(rgb.into()));
    };
    let is_hex = |digits: &&str| digits.len() == 6 && digits.bytes().all(|d| d.is_ascii_hexdigit());
    let [_, rgb @ ..] =
        u32::from_str_radix(text.strip_prefix('#').filter(is_hex)?, 16).ok()?.to_be_bytes();
    Some(Colour(rgb.map(|level| to_linear(f32::from(level) / 255.0)).into()))
}

macro_rules! fields {
    ($($type:ty: $read:expr, $expected:literal;)*) => {$(
        impl Field for $type {
            fn read(&mut self, value: &DeValue<'_>) -> Result<(), &'static str> {
                let read: fn(&DeValue<'_>) -> Option<Self> = $read;
                *self = read(value).ok_or($expected)?;
                Ok(())
            }
        }
    )*};
}

fields! {
    f32: |value| Some(number(value)? as f32), "a finite number";
    u32: whole, "a whole number that is not negative or huge";
    u64: whole, "a whole number that is not negative or huge";
    usize: whole, "a whole number that is not negative or huge";
    bool: |value| value.as_bool(), "true or false";
    String: |value| Some(value.as_str()?.into()), "text in quotes";
    Vec<String>: names, "a name in quotes, or a list of them";
    [f32; 2]: numbers, "two numbers, such as [0.2, 0.8]";
    Vec3: |value| Some(numbers::<3>(value)?.into()), "three numbers, such as [0, -1, 0]";
    Colour: colour, "\"#rrggbb\" in sRGB, or one or three numbers in linear RGB";
    Duration: |value| Duration::try_from_secs_f64(number(value)?).ok(), "a number of seconds";
}

impl<T: Field + Default> Field for Option<T> {
    fn read(&mut self, value: &DeValue<'_>) -> Result<(), &'static str> {
        self.get_or_insert_default().read(value)
    }
}
