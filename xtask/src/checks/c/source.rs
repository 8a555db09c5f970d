//! The C interface's crate, and the libraries that it can hold.

use std::path::PathBuf;
use std::process::Command;

use crate::support::workspace;

/// A library that has a C interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part(&'static str);

impl Part {
    /// Every one, in order.
    pub const ALL: [Self; 5] =
        [Self::IDLE, Self("ff-kinematics"), Self::MESH, Self("ff-motionmatch"), Self::STRANDS];
    pub(super) const IDLE: Self = Self("ff-idle");
    pub(super) const MESH: Self = Self("ff-mesh");
    pub(super) const STRANDS: Self = Self("ff-strands");

    /// Its cargo feature, which is its crate's name without `ff-`.
    pub fn name(self) -> &'static str {
        &self.0["ff-".len()..]
    }

    /// Its crate's name.
    pub fn crate_name(self) -> &'static str {
        self.0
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
