//! Groom files on real models.
