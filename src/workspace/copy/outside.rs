//! What belongs to the repository but may lie outside it: git's folder, build folders and environments. A run writes
//! to these, so the copy has its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::files;
use super::mirror::Mirror;
use crate::model::path::file_name;
use crate::workspace::tools::{BuildFolder, TOOLS};
use crate::workspace::{Watch, WorkspaceError, content, git, links, names};

pub type Variables = BTreeMap<String, String>;

#[derive(Default)]
pub struct Outside {
    /// Where git keeps refs and objects. That of a linked worktree or a submodule lies elsewhere.
    pub git_folders: Vec<PathBuf>,
    pub index: Option<PathBuf>,
    /// Variables that must name the counterpart of a real folder.
    folders: BTreeMap<String, PathBuf>,
    /// The repository's folders that an environment which is not copied imports from.
    imports: Vec<PathBuf>,
    is_in_shared_environment: bool,
}

impl Outside {
    /// Adds what it finds to the mirror's trees.
    pub fn find(
        watch: &Watch,
        workspace: &Path,
        repository: &Path,
        inherited: &Variables,
        mirror: &mut Mirror,
    ) -> Self {
        let mut outside = Self::default();
        if repository.join(".git").exists()
            && let Ok(common) = git::line(repository, &["rev-parse", "--git-common-dir"])
            && let Ok(common) = names::under(repository, &common).canonicalize()
        {
            mirror.add_tree(&common);
            let own = git::own_file(repository, "").ok().and_then(|folder| folder.canonicalize().ok());
            outside.index = own.filter(|folder| folder.starts_with(&common)).map(|folder| folder.join("index"));
            outside.git_folders.push(common);
        }
        outside.add_environments(workspace, repository, inherited, mirror);
        for build in &TOOLS.build_folders {
            let inside = watch.paths().filter(|path| file_name(path) == build.manifest);
            let above = workspace.ancestors().map(|folder| folder.join(&build.manifest)).filter(|file| file.exists());
            let manifests: Vec<_> = inside.map(|path| names::under(workspace, &path)).chain(above).collect();
            let usual = manifests.iter().filter_map(|manifest| Some(manifest.with_file_name(build.usual.as_ref()?)));
            usual.filter(|folder| folder.exists()).for_each(|folder| mirror.add_tree(&folder));
            if !manifests.is_empty()
                && let Some(folder) = configured_folder(build, workspace, inherited)
            {
                mirror.add_tree(&folder);
                outside.folders.insert(build.variables[0].clone(), folder);
            }
        }
        outside
    }

    fn add_environments(&mut self, workspace: &Path, repository: &Path, inherited: &Variables, mirror: &mut Mirror) {
        let known = &TOOLS.environments;
        let in_places =
            |places: &[String]| places.iter().flat_map(|place| expand_from_home(inherited, place)).collect();
        let (usual, managed): (Vec<_>, Vec<_>) = (in_places(&known.places), in_places(&known.managed_places));
        let named = known.variables.iter().filter_map(|name| Some(workspace.join(inherited.get(name)?)));
        let programs = inherited.get("PATH").into_iter().flat_map(std::env::split_paths);
        let in_use: Vec<_> = named.chain(programs.filter_map(|folder| Some(folder.parent()?.to_owned()))).collect();
        // `.venv` may be a link, and `../venv` is common too.
        let nearby =
            [workspace, repository, repository.parent().unwrap_or(repository)].map(|folder| expand(folder, "*"));
        let is_isolated = |folder: &PathBuf| folder.join(&known.mark).exists();
        let others = usual.into_iter().chain(managed.clone()).chain(nearby.concat()).filter(is_isolated);
        let shared = known.shared_places.iter().flat_map(|place| expand_from_home(inherited, place));

        // Only the repository's paths count, not those of an environment that is added meanwhile.
        let candidates: BTreeSet<_> =
            in_use.into_iter().chain(others).chain(shared).filter(|path| path.is_absolute()).collect();
        let installs: Vec<_> =
            candidates.into_iter().filter_map(|folder| Some((installed_from(&folder, mirror)?, folder))).collect();
        // A command may name an environment that is in none of these places: `/srv/ci/venv/bin/pytest`.
        if installs.is_empty() && known.manifests.iter().any(|name| workspace.join(name).exists()) {
            let source = workspace.join(&known.source_folder);
            let holds_packages = source.is_dir() && !source.join(&known.package_mark).exists();
            self.imports.push(if holds_packages { source } else { workspace.to_owned() });
        }
        for (sources, environment) in installs {
            if !is_isolated(&environment) {
                self.is_in_shared_environment = true;
                self.imports.extend(sources);
                continue;
            }
            mirror.add_tree(&environment);
            if managed.contains(&environment) && !inherited.contains_key(&known.variables[0]) {
                self.folders.insert(known.variables[0].clone(), environment);
            }
        }
    }

    /// After the files are copied.
    pub fn finish_git_folders(&self, mirror: &Mirror) -> Result<(), WorkspaceError> {
        for real in &self.git_folders {
            let counterpart = mirror.path_of(real);
            let (objects, borrowed) = (counterpart.join("objects"), real.join("objects"));
            if !objects.exists() {
                fs::create_dir_all(objects.join("info"))
                    .and_then(|()| fs::write(objects.join("info/alternates"), borrowed.as_os_str().as_encoded_bytes()))
                    .map_err(WorkspaceError::file("made", &objects))?;
            }
            // `git worktree repair` or `remove` would change a real checkout that was not copied.
            for worktree in expand(real, "worktrees/*") {
                let checkout = fs::read_to_string(worktree.join("gitdir")).unwrap_or_default();
                if !mirror.holds(&mirror.resolve(&worktree, checkout.trim_end().as_ref())) {
                    files::remove(&mirror.path_of(&worktree)).map_err(WorkspaceError::file("left out", &worktree))?;
                }
            }
        }
        Ok(())
    }

    /// The inherited ones that name a copied folder, such as `PATH` and `VIRTUAL_ENV`, and those that tools need.
    pub fn variables(&self, inherited: &Variables, mirror: &Mirror) -> Variables {
        let moved = inherited.iter().filter_map(|(name, value)| Some((name.clone(), mirror.moved_text(value)?)));
        // The shell sets these itself.
        let mut variables: Variables = moved.filter(|(name, _)| !matches!(&**name, "PWD" | "OLDPWD" | "_")).collect();
        let counterpart = |real: &PathBuf| mirror.path_of(&links::resolve(Path::new(""), real, &[]));
        for (name, folder) in &self.folders {
            variables.insert(name.clone(), counterpart(folder).to_string_lossy().into_owned());
        }
        if !self.imports.is_empty() {
            let name = &TOOLS.environments.import_path;
            let given = variables.get(name).or(inherited.get(name)).into_iter().flat_map(std::env::split_paths);
            if let Ok(folders) = std::env::join_paths(given.chain(self.imports.iter().map(counterpart))) {
                variables.insert(name.clone(), folders.to_string_lossy().into_owned());
            }
        }
        if self.is_in_shared_environment {
            variables.extend(TOOLS.environments.shared_variables.clone());
        }
        variables
    }
}

/// The repository's folders from which an environment imports, or `None` if nothing in it was installed from there.
fn installed_from(environment: &Path, mirror: &Mirror) -> Option<Vec<PathBuf>> {
    let known = &TOOLS.environments;
    let mut found: Option<Vec<PathBuf>> = None;
    for packages in known.packages.iter().flat_map(|pattern| expand(environment, pattern)) {
        for record in known.records.iter().flat_map(|pattern| expand(&packages, pattern)) {
            let text = String::from_utf8_lossy(&content::bytes_of(&record).unwrap_or_default()).into_owned();
            if mirror.moved_text(&text).is_none() {
                continue;
            }
            let folders = found.get_or_insert_default();
            let named = text.lines().filter(|line| mirror.moved_text(line).is_some()).map(PathBuf::from);
            folders.extend(named.filter(|line| line.is_absolute()));
            // A finder maps each package to its folder: `MAPPING = {'shop': '/srv/app/shop'}`.
            let quoted = text.split(['\'', '"']).skip(1).filter(|part| Path::new(part).is_absolute());
            let mapped = quoted.filter(|part| mirror.moved_text(part).is_some());
            folders.extend(mapped.filter_map(|package| Some(Path::new(package).parent()?.to_owned())));
        }
    }
    found
}

/// The build folder that a variable or a settings file names.
fn configured_folder(build: &BuildFolder, workspace: &Path, inherited: &Variables) -> Option<PathBuf> {
    if let Some(named) = build.variables.iter().find_map(|name| inherited.get(name).filter(|value| !value.is_empty())) {
        return Some(workspace.join(named));
    }
    let settings = &build.settings;
    let usual_home = || Some(Path::new(inherited.get("HOME")?).join(&settings.folder));
    let home = inherited.get(&settings.home_variable).map(PathBuf::from).or_else(usual_home);
    let mut folders = workspace.ancestors().map(|folder| folder.join(&settings.folder)).chain(home);
    folders.find_map(|folder| {
        let text = settings.files.iter().find_map(|name| fs::read_to_string(folder.join(name)).ok())?;
        let table: toml::Value = toml::from_str(&text).ok()?;
        let named = build.setting.iter().try_fold(&table, |value, key| value.get(key))?.as_str()?;
        // A template, as in `{workspace-root}/build`, gives the copy a folder of its own.
        (!named.contains('{')).then(|| folder.parent().unwrap_or(&folder).join(named))
    })
}

/// What is there of a pattern, each of whose names may have one `*`.
pub fn expand(start: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut found = vec![start.to_owned()];
    for part in pattern.split('/') {
        let Some((first, last)) = part.split_once('*') else {
            found = found.iter().map(|folder| folder.join(part)).filter(|path| path.exists()).collect();
            continue;
        };
        let fits = |name: &str| name.strip_prefix(first).is_some_and(|rest| rest.ends_with(last));
        let entries = found.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        found = entries.filter(|entry| fits(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect();
    }
    found
}

/// For a pattern that starts with `~/` or `/`.
pub fn expand_from_home(inherited: &Variables, pattern: &str) -> Vec<PathBuf> {
    match pattern.strip_prefix("~/") {
        Some(rest) => inherited.get("HOME").map(|home| expand(home.as_ref(), rest)).unwrap_or_default(),
        None => expand(Path::new("/"), pattern.trim_start_matches('/')),
    }
}
