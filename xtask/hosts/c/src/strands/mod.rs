//! Fur.

mod groom;

mod fur;
