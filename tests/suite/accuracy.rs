//! Floors for how well pages are followed, on simulated visits. With `--nocapture` it prints them.

use crate::support::visits::{Scenario, Site};
use crate::support::{Folder, combined};

fn simulate(scenario: Scenario) -> (Site, Folder) {
    let (mut site, folder) = (Site::new(scenario), Folder::new());
    folder.write("log", combined(&site.all()));
    (site, folder)
}

/// At least `floor` of the 20 renamed pages are named, and nothing sure is wrong.
fn holds(floor: usize, scenario: Scenario) {
    let (site, folder) = simulate(Scenario { removed: 6, ..scenario });
    let (report, mut named) = (folder.findings("log"), 0);
    for dead in report["broken"].as_array().unwrap() {
        let page = site.pages.iter().find(|page| dead["path"] == *page.path).unwrap();
        let is_right = page.new_path.as_ref().is_some_and(|new| dead["successor"]["path"] == **new);
        assert!(page.goes() && (is_right || dead["successor"]["confidence"] != "high"), "{dead}");
        named += usize::from(is_right);
    }
    println!("{named} of 20 in {scenario:?}");
    assert!(named >= floor, "{named}");
}

#[test]
fn edited_names() {
    holds(19, Scenario { edited: 20, ..Scenario::default() });
}

#[test]
fn edited_names_that_go_live_early_and_lose_visitors_in_one_template() {
    holds(18, Scenario { edited: 20, untidy: true, template: true, ..Scenario::default() });
}

#[test]
fn new_names_with_pictures_of_their_own() {
    let scenario = Scenario { reworded: 20, untidy: true, template: true, ..Scenario::default() };
    holds(19, Scenario { pictures: true, ..scenario });
}

#[test]
fn new_names_with_steady_sizes() {
    holds(16, Scenario { reworded: 20, ..Scenario::default() });
}

#[test]
fn new_names_with_nothing_to_go_by_get_no_sure_successor() {
    holds(0, Scenario { reworded: 20, untidy: true, template: true, ..Scenario::default() });
}

#[test]
fn a_shop_that_renames_nothing_has_nothing_to_fix() {
    let scenario =
        Scenario { shop: true, pictures: true, template: true, days: 30, ..Scenario::default() };
    assert_eq!(simulate(scenario).1.findings("log")["fixes"], serde_json::json!([]));
}
