//! What names a finding from night to night.

/// Made only of what the finding is about, so it does not change as the logs grow.
pub fn id(kind: &str, site: &str, subject: &str) -> String {
    let parts = [kind, "\0", site, "\0", subject].map(str::as_bytes);
    format!("{:016x}", crate::read::source::stable_hash(&parts))
}
