//! Names for projects whose folders are named alike.

use std::collections::{BTreeMap, HashMap};

use super::Digest;

const SHORT_HASH_CHARS: usize = 6;

/// `shop` becomes `acme/shop` and `beta/shop`, or `shop (3fa2c1)` for a report that shows no path.
pub fn tell_projects_apart(runs: &mut [Digest]) {
    let mut by_name: HashMap<String, Vec<&mut Digest>> = HashMap::new();
    for run in runs {
        if let Some(name) = run.project.clone() {
            by_name.entry(name).or_default().push(run);
        }
    }
    for (name, alike) in by_name {
        // Only a watched run has a hash, and the other runs in its folder are of the same project.
        let hashes: HashMap<_, _> =
            alike.iter().filter_map(|run| run.folder.clone().zip(run.project_hash.clone())).collect();
        let identity = |run: &Digest| {
            let of_folder = run.folder.as_ref().map(|folder| hashes.get(folder).unwrap_or(folder));
            run.project_hash.as_ref().or(of_folder).cloned()
        };
        let mut folders: BTreeMap<String, Option<String>> = BTreeMap::new();
        for run in &alike {
            if let Some(identity) = identity(run) {
                let folder = folders.entry(identity).or_default();
                *folder = folder.take().or_else(|| run.folder.clone());
            }
        }
        if folders.len() < 2 {
            continue;
        }
        let names = names(&name, &folders);
        for run in alike {
            if let Some(identity) = identity(run) {
                run.project = names.get(&identity).cloned();
            }
        }
    }
}

/// For each project, the shortest end of its folder's path that no other has.
fn names(name: &str, folders: &BTreeMap<String, Option<String>>) -> HashMap<String, String> {
    let mut projects_by_end: HashMap<&str, usize> = HashMap::new();
    for end in folders.values().flatten().flat_map(|folder| ends(folder)) {
        *projects_by_end.entry(end).or_default() += 1;
    }
    let name_of = |(identity, folder): (&String, &Option<String>)| {
        let own_end = folder.iter().flat_map(|folder| ends(folder)).find(|end| projects_by_end[end] == 1);
        let by_hash = || format!("{name} ({})", identity.chars().take(SHORT_HASH_CHARS).collect::<String>());
        (identity.clone(), own_end.map_or_else(by_hash, str::to_owned))
    };
    folders.iter().map(name_of).collect()
}

/// `a/shop`, `srv/a/shop` and `/srv/a/shop`.
fn ends(folder: &str) -> impl Iterator<Item = &str> {
    folder.rmatch_indices('/').skip(1).map(|(slash, _)| &folder[slash + 1..]).chain([folder])
}
