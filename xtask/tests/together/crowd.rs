//! Many characters on one set of assets.
