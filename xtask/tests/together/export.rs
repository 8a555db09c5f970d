//! What `cargo xtask export` writes.
