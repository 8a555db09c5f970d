//! The plugin in whole apps with no window. `cargo xtask test --hosts bevy` exports the cat, and runs these.

mod assets;
mod examples;
mod game;
mod layers;
mod lighting;
mod mishaps;
mod passes;
mod picture;
mod pixels;
mod shaders;

// Their `main` opens a window, so the tests give them an app of their own.
#[allow(dead_code)]
#[path = "../../examples/fur.rs"]
mod fur_example;
#[allow(dead_code)]
#[path = "../../examples/playground.rs"]
mod playground_example;
