//! The kit on its own, with a model made from slices. `xtask`'s tests try it on real files.

mod export;
mod frame;
mod player;
mod worm;
