//! Where a dead page may have gone.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Confidence {
    High,
    Medium,
    Low,
}

#[derive(Debug, Clone)]
pub struct Guess {
    pub key: String,
    pub path: String,
    pub confidence: Confidence,
    pub evidence: Vec<String>,
    /// The server's own `Location` names this very form.
    pub is_logged: bool,
    /// Only a size or the timing speaks for it.
    pub is_hunch: bool,
    pub runner_up: Option<String>,
}

impl Guess {
    /// One that needs no weighing, for this reason.
    pub fn plain(key: String, path: String, reason: &str, is_logged: bool) -> Guess {
        let (confidence, evidence) = (Confidence::High, vec![reason.to_owned()]);
        Guess { key, path, confidence, evidence, is_logged, is_hunch: false, runner_up: None }
    }
}
