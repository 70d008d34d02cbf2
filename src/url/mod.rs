//! What is done to a single URL: the one normalizer, slugs, and the masking of secrets.

#[cfg(feature = "analyzer")]
pub mod mask;
pub mod normalize;
pub mod slug;
