//! Fur.

pub(crate) mod groom;

pub(crate) mod fur;
pub(crate) mod gpu;
