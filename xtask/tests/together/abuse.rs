//! Files past the limits, awkward names, and writes that fail.
