//! The kit as the WebAssembly module of the npm package. `../src/module.ts` is its only caller.
//!
//! Rare calls are [`request`]s in JSON, with their arrays beside them. A frame's calls take numbers, and
//! share one array of floats for each character, the [`exchange`]. Rust owns all memory, and the page reads
//! and writes it only between calls.

mod actor;
mod asset;
mod blobs;
mod clips;
mod exchange;
mod exports;
mod fur;
mod request;
mod scene;

/// Every error becomes the message of an exception.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
