//! The URLs that are never asked for. Even a GET can do something on a careless site.

use super::server::Unreached;
use crate::judge::proof::known::Known;
use crate::url::mask::{is_masked, secrets};
use crate::url::normalize::escapes::readable;
use crate::url::normalize::parts::{path_of, split_query};

/// A whole segment, or a parameter's name or value, with only its letters.
const ACTIONS: &str = "logout logoff signout delete destroy removeitem unsubscribe addtocart \
    addtobasket addtowishlist cron wpcron clearcache";
/// These may also name a page of a manual, which the owner would know.
const VERBS: &str =
    "remove cancel confirm approve activate deactivate vote install uninstall purge flush";
/// A parameter with one of these names says what to do, whatever its value.
const COMMANDS: &str = "action do cmd command exec op task";
/// No page has these in its URL, and attacks do.
const ATTACKS: [&str; 13] =
    ["..", "<", ">", "\"", "`", "\\", "${", "{{", "$(", "|", ";", "://", "%0"];

/// Who wrote a URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// It is from the user's own table or list, or from the server.
    Owner,
    /// It is from a log.
    Stranger,
}

pub fn may_ask(target: &str, author: Author, known: &Known) -> Result<(), Unreached> {
    let path = path_of(target);
    // The owner's paths may well have long ids.
    let private = match author {
        Author::Owner => &target[path.len()..],
        Author::Stranger => target,
    };
    if is_action(target, author) {
        Err(Unreached::LeftOut("an action"))
    } else if secrets(private) != private || is_masked(target) {
        Err(Unreached::LeftOut("it holds a secret"))
    } else if author == Author::Stranger && is_probe(target, known) {
        Err(Unreached::LeftOut("a probe"))
    } else {
        Ok(())
    }
}

fn is_among(list: &str, text: &str) -> bool {
    let stem = text.split('.').next().unwrap_or_default();
    let letters = stem.to_ascii_lowercase().replace(['-', '_'], "");
    list.split(' ').any(|word| word == letters)
}

pub fn is_action(target: &str, author: Author) -> bool {
    let (path, query) = split_query(target);
    let is_verb = |word: &str| is_among(ACTIONS, word) || is_among(VERBS, word);
    let is_command = |pair: &str| {
        let pair = readable(pair);
        let (name, value) = pair.split_once('=').unwrap_or((&pair, ""));
        is_among(COMMANDS, name) || is_verb(name) || is_verb(value)
    };
    let names_one = |segment: &str| match author {
        Author::Owner => is_among(ACTIONS, segment),
        Author::Stranger => is_verb(segment),
    };
    readable(path).split('/').any(names_one) || query.unwrap_or_default().split('&').any(is_command)
}

fn is_probe(target: &str, known: &Known) -> bool {
    let decode =
        |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    // Some attacks are encoded twice.
    let plain = decode(&decode(target));
    let query = split_query(&plain).1.unwrap_or_default();
    known.is_probe(target)
        || known.is_back_end(target)
        || plain.contains(char::is_control)
        || ATTACKS.iter().any(|mark| plain.contains(mark))
        || query.contains(['\'', '(', ' '])
}

#[test]
fn actions_secrets_and_probes_are_left_out() {
    let known = Known::new(&Default::default()).unwrap();
    let asks = |target, author| may_ask(target, author, &known).is_ok();
    for page in ["/blog/how-to-remove-stains", "/films/action/", "/shop?page=2", "/caf%C3%A9"] {
        assert!(asks(page, Author::Stranger), "{page}");
    }
    for url in ["/log-out.php", "/?add-to-cart=7", "/w?action=edit", "/x/%64elete", "/a?token=abc"]
    {
        assert!(!asks(url, Author::Owner), "{url}");
    }
    let id = "/order/0b9f6c1e-7a52-4c1d-9e0f-3d2b8a6c5e41";
    for url in ["/.env", "/a/%252e%252e/b", "/p?id=1%27+or+1", "/?x=${jndi:a}", "/a%0d%0ab", id] {
        assert!(!asks(url, Author::Stranger), "{url}");
    }
    assert!(asks(id, Author::Owner) && asks("/docs/install/", Author::Owner));
}
