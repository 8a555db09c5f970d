//! Chains, trees and structures of limited joints, solved by FABRIK.
