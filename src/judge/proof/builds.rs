//! The styles and scripts that each release of a site renames.

use crate::url::normalize::parts::path_of;

/// Bundlers put a hash of at least this many characters in a file's name.
const MIN_BUILD_HASH: usize = 8;

/// The name of a script or a style sheet, less its ending.
pub fn code_stem(url: &str) -> Option<&str> {
    let name = path_of(url).rsplit('/').next()?;
    name.strip_suffix(".js").or(name.strip_suffix(".css"))
}

/// `main-3fa85f64.js` goes with every release, and then only tabs that were left open ask for it.
pub fn is_of_a_build(url: &str) -> bool {
    let is_hash =
        |word: &str| word.len() >= MIN_BUILD_HASH && word.contains(|it: char| it.is_ascii_digit());
    code_stem(url).is_some_and(|stem| stem.split(['-', '.']).any(is_hash))
}

/// Whether a release may have given the file `old` the name `new`.
pub fn may_be_renamed(old: &str, new: &str) -> bool {
    let (Some(old_stem), Some(new_stem)) = (code_stem(old), code_stem(new)) else { return false };
    let [name, new_name] = [old_stem, new_stem].map(|it| it.split(['-', '.']).next().unwrap_or(it));
    // Otherwise its name starts with its hash, and says nothing.
    let is_a_word = name.bytes().all(|byte| byte.is_ascii_lowercase());
    old.rsplit('.').next() == new.rsplit('.').next()
        && (!is_a_word || name == new_name && name != old_stem)
}
