//! Just enough of a reader to look inside a file.

/// An Ogawa node.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tree {
    Group(Vec<Tree>),
    Leaf(Vec<u8>),
}

impl Tree {
    pub(crate) fn of(file: &[u8]) -> Self {
        assert_eq!(file[..8], *b"Ogawa\xff\x00\x01");
        Self::at(file, word(file, 8))
    }

    fn at(file: &[u8], pointer: u64) -> Self {
        let start = (pointer << 1 >> 1) as usize;
        let count = if start == 0 { 0 } else { word(file, start) as usize };
        if pointer >> 63 == 1 {
            return Self::Leaf(file[start + 8..][..count].to_vec());
        }
        Self::Group(
            (1..=count).map(|child| Self::at(file, word(file, start + 8 * child))).collect(),
        )
    }

    pub(crate) fn children(&self) -> &[Self] {
        let Self::Group(children) = self else { panic!("a leaf has no children") };
        children
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        let Self::Leaf(bytes) = self else { panic!("a group has no bytes") };
        bytes
    }

    /// From the root: the top node.
    pub(crate) fn top(&self) -> &Self {
        &self.children()[2]
    }

    /// From an object: the bytes of the property at this path, without their digest.
    pub(crate) fn values(&self, path: &str) -> &[u8] {
        let property = path.split('/').fold(&self.children()[0], Self::member);
        &property.children()[0].bytes()[16..]
    }

    fn member(&self, name: &str) -> &Self {
        let (headers, members) = self.children().split_last().unwrap();
        let mut rest = headers.bytes();
        let found = members.iter().find(|_| {
            let start = if rest[0] & 3 == 0 { 5 } else { 6 };
            let (header, after) = rest.split_at(start + usize::from(rest[start - 1]));
            rest = after;
            header[start..] == *name.as_bytes()
        });
        found.unwrap_or_else(|| panic!("no property is called {name}"))
    }
}

fn word(file: &[u8], start: usize) -> u64 {
    u64::from_le_bytes(file[start..][..8].try_into().unwrap())
}
