//! Finds the folders of the product's code.

use std::collections::BTreeSet;

use super::folder::Folder;
use super::projects::Project;
use crate::model::source_files::is_test;
use crate::model::{RoleReason, path};
use crate::options::GateSettings;
use crate::project::{ChangedPath, Workspace, place};

#[derive(Debug, Default, PartialEq)]
pub struct CodeFolders {
    pub folders: Vec<String>,
    /// `gate.code` makes a test of all that lies outside it, so it is set only if no file there may be the product's.
    pub covers_product: bool,
}

pub fn code_folders(root: &Folder, projects: &[Project]) -> CodeFolders {
    let mut folders = BTreeSet::new();
    for project in projects {
        let members = project.members.iter().map(|member| project.folder.inner(member));
        for package in members.chain([project.folder.clone()]) {
            let is_package = |name: &&str| {
                let mark = project.ecosystem.package_mark.as_ref();
                mark.is_some_and(|mark| package.inner(name).files().any(|file| file == mark)) && !is_test(name)
            };
            let marked = package.folder_names().into_iter().filter(is_package);
            let inner = project.ecosystem.code.iter().map(String::as_str).chain(marked).map(|name| package.inner(name));
            folders.extend(inner.filter(|inner| inner.files().next().is_some()).map(|inner| inner.path().to_owned()));
        }
    }
    // Any other letter may mean something in a pattern.
    folders.retain(|folder| folder.chars().all(|letter| letter.is_alphanumeric() || "_-./@".contains(letter)));
    let folders = Vec::from_iter(folders);
    // A workspace gains packages, whose code would then count as tests.
    let is_one_package = projects.iter().all(|project| project.members.is_empty() && project.folder.path().is_empty());
    let covers_product = is_one_package && !folders.is_empty() && !has_product_outside(root, &folders);
    CodeFolders { folders, covers_product }
}

fn has_product_outside(root: &Folder, folders: &[String]) -> bool {
    let outside = root.files().filter(|file| !folders.iter().any(|folder| path::contains(folder, file)));
    // `.github` and `.editorconfig` are for tools.
    let visible = outside.filter(|file| !file.split('/').any(|name| name.starts_with('.')));
    let files: Vec<_> =
        visible.map(|path| ChangedPath { path, is_new: false, is_removed: false, content: None }).collect();
    let workspace = Workspace { root: "/", paths: root.files().map(str::to_owned).collect(), read: &|_| None };
    place(&files, &workspace, &GateSettings::default()).iter().any(|placement| {
        use RoleReason::{BesideSource, Script, Source, Unplaced};
        matches!(placement.reason, Source | BesideSource | Script | Unplaced)
    })
}
