//! The manual against the code.

use std::fs;
use std::path::{Path, PathBuf};

use xtask::support::workspace;

fn pages_in(folder: &Path, pages: &mut Vec<PathBuf>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir()
            && !name.starts_with('.')
            && !["target", "node_modules", "out"].contains(&&*name)
        {
            pages_in(&path, pages);
        } else if name.ends_with(".md") {
            pages.push(path);
        }
    }
}

#[test]
fn the_tutorials_code_is_that_of_its_example() {
    let squeezed = |text: &str| String::from_iter(text.split_whitespace());
    let program = squeezed(include_str!("../../examples/tutorial.rs"));
    let blocks = Vec::from_iter(include_str!("../../../docs/tutorial.md").split("```rust").skip(1));
    assert!(blocks.len() > 5);
    for block in blocks {
        let code = block.split_once("```").unwrap().0;
        assert!(program.contains(&squeezed(code)), "the example lacks{code}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_to_a_heading_in_it() {
    let (mut pages, mut faults, mut links) = (Vec::new(), Vec::new(), 0);
    pages_in(workspace::root(), &mut pages);
    for page in &pages {
        let text = fs::read_to_string(page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        // Rustdoc checks the links to items, which are neither files nor headings.
        for target in targets.filter(|it| it.contains(['.', '/', '#']) && !it.contains([':', ' ']))
        {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_anchor = |line: &str| {
                let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#')
                    && words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
                        == anchor
            };
            let has_anchor = || fs::read_to_string(&path).unwrap().lines().any(is_anchor);
            if !path.exists() || !(anchor.is_empty() || has_anchor()) {
                faults.push(format!("{}: {target}", page.display()));
            }
            links += 1;
        }
    }
    assert!(links > 100 && faults.is_empty(), "of {links} links, these are broken: {faults:#?}");
}
