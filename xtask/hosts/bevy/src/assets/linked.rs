//! Lets the kit's readers, which ask for files one by one, use an asset source, which is asynchronous.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io;

use bevy::asset::AssetPath;

/// The files that another one names, as far as they have been fetched.
#[derive(Default)]
pub(super) struct LinkedFiles {
    fetched: BTreeMap<String, Result<Vec<u8>, String>>,
}

/// What came of reading a file.
pub(super) enum Attempt<T> {
    Done(T),
    /// Fetch the file of this name, and try again.
    Needs(String),
}

impl LinkedFiles {
    pub(super) fn attempt<T>(
        &self,
        read: impl FnOnce(&dyn Fn(&str) -> io::Result<Vec<u8>>) -> furfiend_kit::Result<T>,
    ) -> Attempt<furfiend_kit::Result<T>> {
        let lacking = RefCell::new(None);
        let outcome = read(&|name| match self.fetched.get(name) {
            Some(bytes) => bytes.clone().map_err(io::Error::other),
            None => {
                lacking.replace(Some(name.to_owned()));
                Err(io::ErrorKind::WouldBlock.into())
            }
        });
        // A reader that can do without a file, as clips can without a texture, is not kept waiting for it.
        match lacking.into_inner().filter(|_| outcome.is_err()) {
            Some(name) => Attempt::Needs(name),
            None => Attempt::Done(outcome),
        }
    }

    pub(super) fn insert(&mut self, name: String, bytes: Result<Vec<u8>, String>) {
        self.fetched.insert(name, bytes);
    }
}

/// The path of a file that the one at `from` names, unless it leaves the asset source.
pub(super) fn beside(from: &AssetPath<'_>, name: &str) -> Result<AssetPath<'static>, String> {
    let path = from.resolve_embed(&AssetPath::from_path(name.as_ref()));
    if path.is_unapproved() { Err("it is outside the assets' folder".into()) } else { Ok(path) }
}
