//! Data flows one way: a folder imports only those before it, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::support::repo;

const ORDER: &str = "seeded error simd memory model words url safe replace read/roles read/source read/format lists \
    redirects/rules redirects/table redirects/servers store/tally store/scan store/state judge watch \
    check/spelling check/ask check/http check/verify check/inspect crawl sql report run fuzzing cli";

/// A module's path from the crate's root, such as `judge/proof/sites`.
type Module = String;

/// The code of each module, without its tests and its comments.
fn modules() -> BTreeMap<Module, String> {
    let root = repo("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let module = |path: PathBuf| {
        let name = path.strip_prefix(&root).ok()?.to_str()?.replace('\\', "/");
        let name = name.strip_suffix(".rs")?.trim_end_matches("/mod").to_owned();
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let code = String::from_iter(
            code.take_while(|line| *line != "mod tests {").flat_map(|it| [it, "\n"]),
        );
        let is_test = ["tests", "harmless"].contains(&path.file_stem()?.to_str()?);
        (!is_test && name != "lib" && name != "main").then_some((name, code))
    };
    files.filter_map(module).collect()
}

/// The paths that `text` starts with: one, or those in its braces.
fn paths_at(text: &str) -> Vec<String> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap_or(text.len());
    let (start, rest) = (text[..end].replace("::", "/"), &text[end..]);
    let Some(list) = rest.strip_prefix('{').filter(|_| start.is_empty() || start.ends_with('/'))
    else {
        return vec![start];
    };
    let names =
        list[..list.find('}').unwrap()].split(',').filter_map(|it| it.split_whitespace().next());
    names.map(|name| start.clone() + &name.replace("::", "/")).collect()
}

/// The module that defines what `path` names, through any `use` that passes it on.
fn definer(path: &str, modules: &BTreeMap<Module, String>) -> Option<Module> {
    let module = Path::new(path)
        .ancestors()
        .filter_map(Path::to_str)
        .find(|it| modules.contains_key(*it))?;
    let name = path[module.len()..].split('/').nth(1).unwrap_or_default();
    let uses = modules[module].split("use ").skip(1).flat_map(paths_at);
    let mut own =
        uses.filter(|it| it.ends_with(&format!("/{name}"))).map(|it| format!("{module}/{it}"));
    let passed_on = own.find_map(|it| definer(&it, modules).filter(|found| found != module));
    passed_on.or(Some(module.to_owned()))
}

fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let modules = modules();
    let of = |(name, code): (&Module, &String)| {
        let parent = name.rsplit_once('/').map_or("", |it| it.0);
        let from = |word: &str, base: &str| {
            let paths = code.split(word).skip(1).flat_map(paths_at);
            Vec::from_iter(
                paths.map(|path| format!("{base}/{path}").trim_start_matches('/').to_owned()),
            )
        };
        let paths = [from("crate::", ""), from("super::", parent)].concat();
        let others = paths.iter().filter_map(|path| definer(path, &modules));
        (name.clone(), others.filter(|other| other != name).collect())
    };
    modules.iter().map(of).collect()
}

#[test]
fn no_folder_imports_a_later_one() {
    let place = |module: &str| {
        let place = ORDER.split_whitespace().position(|it| Path::new(module).starts_with(it));
        place.unwrap_or_else(|| panic!("{module} has no place in the order"))
    };
    let mut faults = Vec::new();
    for (module, others) in imports() {
        let later = others.iter().filter(|other| place(other) > place(&module));
        faults.extend(later.map(|other| format!("{module} imports {other}")));
    }
    assert_eq!(faults, [""; 0]);
}

/// A folder's own `mod.rs` names its files, and they may use the types that it defines. That is no circle.
#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut all = imports();
    assert!(all["judge/proof/scope"].contains("store/tally/row"));
    all.iter_mut()
        .for_each(|(module, others)| others.retain(|other| !Path::new(other).starts_with(module)));
    let reaches = |from: &Module, to: &Module| {
        let (mut seen, mut next) = (BTreeSet::new(), vec![from]);
        while let Some(module) = next.pop() {
            next.extend(all[module].iter().filter(|other| seen.insert(*other)));
        }
        seen.contains(to)
    };
    let pairs =
        all.iter().flat_map(|(module, others)| others.iter().map(move |other| (module, other)));
    let circles = pairs.filter(|(module, other)| reaches(other, module));
    let circles =
        Vec::from_iter(circles.map(|(module, other)| format!("{module} imports {other}")));
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}
