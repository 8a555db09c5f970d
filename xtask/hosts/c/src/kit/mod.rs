//! The kit's whole character.

mod model;

mod parts;

mod character;
mod output;
