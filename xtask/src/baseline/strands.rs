//! Fur, one strand at a time.
