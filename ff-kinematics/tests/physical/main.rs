//! Tests of physical animation.

mod bad_input;
mod balance;
mod building;
mod character;
mod contacts;
mod laws;
mod profiles;
mod rigs;
mod rules;
mod skinned;
mod stability;
mod surroundings;
