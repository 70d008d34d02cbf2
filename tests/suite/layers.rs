//! Data flows one way: a module imports only what comes before it.

use std::path::{Path, PathBuf};

const ORDER: &str = "seeded error simd normalize slug memory model words safe rules replace source format mask site \
    agent tally scan state judge watch ask crawl inspect redirects config report analysis";

fn sources(folder: &Path) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let code = files.filter(|path| path.extension().is_some_and(|ending| ending == "rs"));
    code.filter(|path| !path.ends_with("tests.rs")).collect()
}

/// The same for the files of `judge::proof`, which all need one another's words.
const PROOF: &str = "enough known sitemap options period series names sizes history addresses sites posts \
    scanners scope demand page pages catch_all standing live links destination form dead fate census \
    pictures shown crawled";

#[test]
fn no_file_of_proof_imports_a_later_one() {
    let place = |name: &str| PROOF.split_whitespace().position(|known| known == name);
    for path in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/judge/proof")) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        for rest in std::fs::read_to_string(&path).unwrap().split("super::").skip(1) {
            let other = rest.split(':').next().unwrap();
            assert!(place(other).is_some() && place(other) < place(name), "{name} imports {other}");
        }
    }
}

#[test]
fn no_module_imports_a_later_one() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let place = |name: &str| ORDER.split_whitespace().position(|known| known == name);
    let mut faults = Vec::new();
    for path in sources(&root) {
        let first = path.strip_prefix(&root).unwrap().iter().next().unwrap();
        let module = first.to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main", "cli"].contains(&module) {
            continue;
        }
        let own = place(module).unwrap_or_else(|| panic!("{module} has no place in the order"));
        let text = std::fs::read_to_string(&path).unwrap();
        for rest in text.split("crate::").skip(1) {
            let name = rest.split(|c: char| !c.is_ascii_lowercase()).next().unwrap();
            faults.extend((place(name) > Some(own)).then(|| format!("{module} imports {name}")));
        }
    }
    assert_eq!(faults, [""; 0]);
}
