//! Forward kinematics, one joint at a time.
