//! What a joint's name suggests. Names are read as whole words, so `forearm` holds no `ear`.

use alloc::string::String;

use super::Side;

/// Something that a name can suggest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Word {
    Left,
    Right,
    Hips,
    Neck,
    Head,
    Tail,
    Jaw,
    Eye,
    Lid,
    Ear,
    Mouth,
    Lower,
    Leg,
    Foot,
    Toe,
    Girdle,
    Arm,
    Elbow,
    Hand,
    Wing,
    Twist,
    Control,
    Deforming,
    End,
    /// Hair, clothes, antlers: what hangs on a body without being its flesh.
    Worn,
    /// What is worn and swings. It is always `Worn` too.
    Hanging,
    /// Flesh that is no limb and no sense organ, such as a brow.
    Minor,
    Held,
}

const HANGING: &str = "hair pony ponytail pigtail twintail braid skirt dress cape cloak cloth robe scarf ribbon antenna";

const MEANINGS: &[(Word, &str)] = &[
    (Word::Left, "l left lf lt"),
    (Word::Right, "r right rt"),
    (Word::Hips, "hips hip pelvis"),
    (Word::Neck, "neck lowerneck upperneck"),
    (Word::Head, "head skull"),
    (Word::Tail, "tail"),
    (Word::Jaw, "jaw chin mandible"),
    (Word::Eye, "eye eyeball"),
    (Word::Lid, "lid eyelid upperlid uppereyelid blink"),
    (Word::Ear, "ear"),
    (Word::Mouth, "mouth beak"),
    (Word::Lower, "lower low lo lwr bottom bot down dn b"),
    (Word::Leg, "leg upleg upperleg lowerleg thigh femur shin calf knee hindleg backleg"),
    (Word::Foot, "foot feet ankle"),
    (Word::Toe, "toe toes ball"),
    (Word::Girdle, "clavicle collar scapula pelvis"),
    (Word::Arm, "arm upperarm forearm lowerarm humerus fin flipper"),
    (Word::Elbow, "forearm lowerarm elbow radius fore"),
    (Word::Hand, "hand wrist fist palm"),
    (Word::Wing, "wing"),
    (Word::Twist, "twist roll"),
    (Word::Control, "ik pole poletarget target ctrl control mch org vb"),
    (Word::Deforming, "def"),
    (Word::End, "end nub leaf site"),
    (Word::Worn, HANGING),
    (Word::Hanging, HANGING),
    (Word::Worn, "coat sleeve strap belt hat backpack antler antlers horn horns"),
    (Word::Minor, "brow eyebrow lash eyelash breast bust ring pad sec"),
    (Word::Held, "weapon sword shield gun rifle prop socket slot handslot"),
];

/// The names of MMD rigs, which have no breaks between words. Each comes before its own parts.
const JAPANESE: &[(&str, Word)] = &[
    ("左", Word::Left),
    ("右", Word::Right),
    ("ＩＫ", Word::Control),
    ("足首", Word::Foot),
    ("手首", Word::Hand),
    ("つま先", Word::Toe),
    ("下半身", Word::Hips),
    ("ひじ", Word::Elbow),
    ("捩", Word::Twist),
    ("足", Word::Leg),
    ("腕", Word::Arm),
    ("首", Word::Neck),
    ("頭", Word::Head),
    ("目", Word::Eye),
    ("髪", Word::Hanging),
    ("スカート", Word::Hanging),
];

/// No name says more than this many letters do.
const LONGEST: usize = 96;

/// The set of things that one name suggests.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Words(u32);

impl Words {
    pub(super) fn of(name: &str) -> Self {
        // What comes before a colon or a bar is a namespace.
        let name = name.rsplit([':', '|']).next().unwrap_or(name);
        let mut name: String = name.chars().take(LONGEST).collect();
        let mut words = Self::default();
        for &(text, word) in JAPANESE {
            if name.contains(text) {
                name = name.replace(text, " ");
                words.0 |= 1 << word as u32 | u32::from(word == Word::Hanging) << Word::Worn as u32;
            }
        }
        for (index, text) in spaced(&name).split_whitespace().enumerate() {
            // A leading `b` only says "bone".
            if index > 0 || text != "b" {
                words.0 |= meanings(text);
            }
        }
        words
    }

    pub(super) fn has(self, word: Word) -> bool {
        self.0 >> word as u32 & 1 == 1
    }

    /// Whether it names this part itself, and not a marker on it or something worn there.
    pub(super) fn is(self, word: Word) -> bool {
        self.has(word) && !self.has(Word::End) && !self.is_extra() && !self.has(Word::Held)
    }

    /// Whether it names something that is neither trunk nor limb.
    pub(super) fn is_extra(self) -> bool {
        self.has(Word::Worn) || self.has(Word::Minor)
    }

    pub(super) fn side(self) -> Option<Side> {
        match (self.has(Word::Left), self.has(Word::Right)) {
            (true, false) => Some(Side::Left),
            (false, true) => Some(Side::Right),
            _ => None,
        }
    }
}

/// The bits of one word, which may have its side joined on, as in `lefthand` and `rfemur`.
fn meanings(text: &str) -> u32 {
    let known = |text: &str| {
        let matches = MEANINGS.iter().filter(|(_, list)| list.split(' ').any(|it| it == text));
        matches.fold(0, |bits, &(word, _)| bits | 1 << word as u32)
    };
    let sided = |side: &str| {
        // A lone letter needs a long word after it, or `rear` would be a right ear.
        let rest = text.strip_prefix(side).filter(|rest| side.len() + rest.len() > 4)?;
        Some(known(rest)).filter(|&bits| bits != 0).map(|bits| bits | known(side))
    };
    ["left", "right", "l", "r"].into_iter().find_map(sided).unwrap_or_else(|| known(text))
}

/// In lower case, with a space at each break: `Bip01 LFoot` gives `bip   l foot`.
pub(crate) fn spaced(name: &str) -> String {
    let (bytes, mut spaced) = (name.as_bytes(), String::new());
    for (at, letter) in bytes.iter().enumerate() {
        let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
        if letter.is_ascii_uppercase() && (is_lower(at.wrapping_sub(1)) || is_lower(at + 1)) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphabetic() {
            letter.to_ascii_lowercase().into()
        } else {
            ' '
        });
    }
    spaced
}
