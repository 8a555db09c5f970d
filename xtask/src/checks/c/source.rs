//! The C interface's crate, and the libraries that it can hold.

use std::path::PathBuf;
use std::process::Command;

use crate::support::workspace;

/// A library that has a C interface: its cargo feature there, and its crate's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part(&'static str, &'static str);

impl Part {
    /// Every one, in order.
    pub const ALL: [Self; 7] = [
        Self::IDLE,
        Self("kinematics", "ff-kinematics"),
        Self::MESH,
        Self("motionmatch", "ff-motionmatch"),
        Self("rig", "ff-rig"),
        Self::STRANDS,
        Self::KIT,
    ];
    pub(super) const IDLE: Self = Self("idle", "ff-idle");
    pub(super) const MESH: Self = Self("mesh", "ff-mesh");
    pub(super) const STRANDS: Self = Self("strands", "ff-strands");
    /// It is made of all the others, so it brings them along.
    pub(super) const KIT: Self = Self("kit", workspace::KIT);

    /// Its cargo feature.
    pub fn name(self) -> &'static str {
        self.0
    }

    /// Its crate's name.
    pub fn crate_name(self) -> &'static str {
        self.1
    }
}

/// The crate's folder.
pub(crate) fn host() -> PathBuf {
    workspace::root().join("xtask/hosts/c")
}

/// A cargo command in the crate's workspace, which shares the main one's build folder.
pub(crate) fn cargo(arguments: &str) -> Command {
    let mut command = workspace::cargo(arguments);
    command.current_dir(host()).env("CARGO_TARGET_DIR", workspace::target());
    command
}
