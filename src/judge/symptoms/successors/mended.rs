//! Dead URLs that plainly say which live page they stand for.

use percent_encoding::percent_decode_str;

use super::guess::Guess;
use super::old::Old;
use crate::judge::proof::Scope;
use crate::judge::proof::live::LivePages;
use crate::store::tally::Subject;
use crate::url::normalize::escapes;

/// What Windows-1252 has for the bytes from 0x80 on. Latin-1 has their own numbers.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8D}Ž\u{8F}\u{90}‘’“”•–—˜™š›œ\u{9D}žŸ";

/// `home` is the folder to which the home page now redirects, if it does.
pub fn guess(old: &Old, home: Option<&str>, live: &LivePages, scope: &Scope) -> Option<Guess> {
    let ways = [
        (without_amp(old.path), "it was the AMP version of that page"),
        (read_as_utf8(old.path), "the same URL, with its UTF-8 read as Latin-1"),
        (encoded_once(old.path), "the same URL, encoded twice"),
        (without_umlauts(old.path), "the same URL, with its umlauts spelt out"),
        (
            home.filter(|_| old.was_page)
                .map(|home| home.trim_end_matches('/').to_owned() + old.path),
            "the same URL, in the folder that the home page now redirects to",
        ),
    ];
    ways.into_iter().find_map(|(path, how)| {
        let path = path?;
        let key = scope.options.rules.key(&path).0.into_owned();
        let id = scope.tally.page_id(Subject::Form, &scope.sites.all[old.site].name, &key);
        live.has(id).then(|| Guess::plain(key, path, how, false))
    })
}

fn without_amp(path: &str) -> Option<String> {
    let before = path.strip_prefix("/amp").filter(|page| page.starts_with('/'));
    let after = || path.strip_suffix("amp/").filter(|page| page.ends_with('/'));
    let page = before.or_else(after).or_else(|| path.strip_suffix("/amp"))?;
    (page.len() > 1).then(|| page.to_owned())
}

fn read_as_utf8(path: &str) -> Option<String> {
    let text = (path.contains('%') || !path.is_ascii()).then(|| escapes::readable(path))?;
    let of_windows = |letter| WINDOWS_1252.chars().zip(0x80..).find(|it| it.0 == letter);
    let byte = |letter: char| u8::try_from(letter).ok().or_else(|| Some(of_windows(letter)?.1));
    let meant = String::from_utf8(text.chars().map(byte).collect::<Option<_>>()?).ok()?;
    (meant != text).then(|| escapes::encode(&meant))
}

fn encoded_once(path: &str) -> Option<String> {
    let once = path.contains("%25").then(|| percent_decode_str(path).decode_utf8().ok())??;
    Some(escapes::encode(&once))
}

fn without_umlauts(path: &str) -> Option<String> {
    let text = (path.contains('%') || !path.is_ascii()).then(|| escapes::readable(path))?;
    let spellings = [('ä', "ae"), ('ö', "oe"), ('ü', "ue"), ('ß', "ss")];
    let spelt = spellings.iter().fold(text.clone(), |text, (from, to)| text.replace(*from, to));
    (spelt != text).then(|| escapes::encode(&spelt))
}
