//! Keys, frames, bundles and their verification.
