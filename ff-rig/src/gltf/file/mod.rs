//! Checked access to a glTF file's JSON, buffers and nodes.
//!
//! `ff-rig` and `ff-mesh` hold identical copies of this folder, since neither may depend on the
//! other; a test in `xtask` compares them. It takes only the schema, `gltf-json`, because the
//! `gltf` crate's validator and readers panic or over-allocate on malformed files.

mod accessor;
mod container;
mod document;
mod limits;
mod nodes;
mod quote;
mod schema;
mod uri;

pub(super) use document::{Document, item, valid};
pub(super) use limits::{MAX_BYTES, MAX_JSON_VALUES, MAX_NODES, at_most};
pub(super) use nodes::NodeTree;
pub(super) use quote::printable;
pub(super) use uri::{Loader, load_beside, load_nothing, read_file};
