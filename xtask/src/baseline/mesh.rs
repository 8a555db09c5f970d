//! Skinning, one vertex at a time.
