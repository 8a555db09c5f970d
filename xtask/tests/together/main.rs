//! Tests that need two crates or real data.

mod idle;
