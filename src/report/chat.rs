//! The body of a webhook's request. A stranger's text must not mention anybody, or become a link.

use serde_json::{Value, json};

use crate::safe;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chat {
    Slack,
    Discord,
    Google,
    /// Mattermost, which ignores the fields that it does not know, and any program.
    Other,
}

impl Chat {
    /// By the path, which a relay in front of the service keeps.
    pub fn at(path: &str) -> Chat {
        /// Other services have `/api/…/webhooks/` too, but not with a number as long as Discord's.
        const DISCORD_DIGITS: usize = 17;
        let is_discord_id =
            |id: &str| id.len() >= DISCORD_DIGITS && id.bytes().all(|byte| byte.is_ascii_digit());
        match Vec::from_iter(path.split('/').filter(|segment| !segment.is_empty()))[..] {
            ["api", .., "webhooks", id, _] if is_discord_id(id) => Chat::Discord,
            ["services", team, ..] if team.starts_with('T') => Chat::Slack,
            ["v1", "spaces", _, "messages"] => Chat::Google,
            _ => Chat::Other,
        }
    }

    /// `fields` is an object.
    pub fn body(self, text: &str, mut fields: Value) -> Value {
        match self {
            Chat::Slack => {
                let text = block(text, 3000).replace('&', "&amp;");
                json!({ "text": text, "unfurl_links": false, "unfurl_media": false })
            }
            Chat::Discord => {
                const NO_EMBEDS: u32 = 4;
                let content = block(text, 1900);
                json!({ "content": content, "allowed_mentions": { "parse": [] }, "flags": NO_EMBEDS })
            }
            // It refuses any field that it does not know.
            Chat::Google => json!({ "text": block(text, 4000) }),
            Chat::Other => {
                fields["text"] = block(text, 16_000).into();
                fields
            }
        }
    }
}

/// A code block of at most `most` bytes. Services differ in what they still read inside one.
fn block(text: &str, most: usize) -> String {
    let is_syntax = |c: char| c != '\n' && (safe::is_unsafe(c) || "`@<".contains(c));
    let mut text = safe::encode_where(text.trim_end(), is_syntax);
    text = text.replace("://", ":%2F/").replace("/www.", "/www%2E").replace("=www.", "=www%2E");
    if text.len() > most {
        let end = text.floor_char_boundary(most);
        text.truncate(text[..end].rfind('\n').unwrap_or(end));
        text.push_str("\n...");
    }
    format!("```\n{text}\n```")
}

#[test]
fn no_service_gets_a_mention_or_a_link() {
    let text = "/@channel/<!here>/```/?a&u=https://evil.test\n".repeat(1000);
    for (path, field, most) in [
        ("/services/T1/B2", "text", 4000),
        ("/api/v10/webhooks/123456789012345678/a", "content", 2000),
        ("/api/v1/webhooks/42/a", "text", 16_383),
        ("/v1/spaces/AAA/messages", "text", 4096),
        ("/hooks/a", "text", 16_383),
    ] {
        let body = Chat::at(path).body(&text, json!({}));
        let sent = body[field].as_str().unwrap();
        assert!(sent.len() <= most && sent.matches('`').count() == 6, "{path}");
        assert!(!sent.contains(['@', '<']) && !sent.contains("://") && sent.contains("channel"));
    }
}
