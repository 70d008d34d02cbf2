//! Files of rules that the last release wrote.

use crate::support::{Folder, repo};

fn released(server: &str) -> String {
    std::fs::read_to_string(repo(&format!("testdata/rules/{server}"))).unwrap()
}

/// With the `if` of each regex location, and not the location.
fn without_harmful(file: &str) -> String {
    let freed = |line: &str| {
        let inner = line.strip_prefix("location ~")?.split_once("$\" { ")?.1.strip_suffix(" }")?;
        Some(inner.to_owned())
    };
    file.lines().map(|line| freed(line).unwrap_or(line.into()) + "\n").collect()
}

#[test]
fn a_file_with_a_harmful_location_is_not_added_to() {
    let folder = Folder::new();
    folder.write("rules", released("nginx")).write("map.csv", "/new,/rule\n");
    let ran = folder.run("redirects --server nginx --from map.csv -o rules").expect(2);
    assert!(ran.err.contains("--replace") && folder.read("rules") == released("nginx"));
}

/// `testdata/rules` has what the last release made of its `first.csv`, and then of `second.csv`.
#[test]
fn a_released_file_keeps_its_rules() {
    for server in
        ["nginx", "apache", "htaccess", "caddy", "iis", "netlify", "cloudflare", "wordpress", "csv"]
    {
        let (folder, old) = (Folder::new(), without_harmful(&released(server)));
        folder
            .write("rules", &old)
            .write("map.csv", released("first.csv") + &released("second.csv"));
        let ran =
            folder.run(&format!("redirects --server {server} --from map.csv -o rules")).expect(0);
        assert!(
            !ran.err.contains("another form") && !ran.err.contains("not be read"),
            "{server}: {}",
            ran.err
        );
        let new = folder.read("rules");
        let rules = |text: &str| {
            let lines = text
                .lines()
                .map(str::trim)
                .filter(|it| !it.is_empty() && !it.starts_with(['#']) && !it.starts_with("<!--"));
            Vec::from_iter(lines.map(String::from))
        };
        let lost =
            Vec::from_iter(rules(&old).into_iter().filter(|line| !rules(&new).contains(line)));
        assert_eq!(lost, [""; 0], "{server}");
        // nginx needs the line that tests the method, and one for each of the two exceptions.
        let added = rules(&new).len() - rules(&old).len();
        assert_eq!(added, if server == "nginx" { 3 } else { 0 }, "{new}");
    }
}
