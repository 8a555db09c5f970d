//! Finds closures that change an argument which they take by value.
//!
//! Optimised builds may hand such a closure the caller's own copy (rust-lang/rust#155241), as the
//! workspace's `Cargo.toml` explains. Sizes are not known here, so small arguments count too.

use std::path::Path;

use anyhow::Result;
use syn::visit::{self, Visit};

use super::modules::parse;

/// Each such closure in the Rust files in and below a folder.
pub(super) fn changed_arguments(folder: &Path) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for entry in folder.read_dir()? {
        let (name, path) = entry.map(|entry| (entry.file_name(), entry.path()))?;
        // Cargo marks each of its build folders with this file.
        let is_source = !name.to_string_lossy().starts_with('.')
            && !["target", "node_modules"].iter().any(|built| name == *built)
            && !path.join("CACHEDIR.TAG").exists();
        if path.is_dir() && is_source {
            faults.extend(changed_arguments(&path)?);
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let mut finder = Finder::default();
            finder.visit_file(&parse(&path)?);
            faults.extend(finder.names.iter().map(|name| {
                format!(
                    "{}: a closure takes `mut {name}`; use a function, or a reference",
                    path.display()
                )
            }));
        }
    }
    Ok(faults)
}

#[derive(Default)]
struct Finder {
    is_in_arguments: bool,
    names: Vec<String>,
}

impl Visit<'_> for Finder {
    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        self.is_in_arguments = true;
        closure.inputs.iter().for_each(|input| self.visit_pat(input));
        self.is_in_arguments = false;
        self.visit_expr(&closure.body);
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        if self.is_in_arguments && binding.mutability.is_some() && binding.by_ref.is_none() {
            self.names.push(binding.ident.to_string());
        }
        visit::visit_pat_ident(self, binding);
    }
}
