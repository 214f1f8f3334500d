//! What stands for a real path in the copy: for a file, for a link's target, and in text.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use memchr::memmem;

use super::outside::{Variables, expand_from_home};
use super::{files, place};
use crate::workspace::tools::TOOLS;
use crate::workspace::{WorkspaceError, links};

pub struct Mirror {
    top: PathBuf,
    /// The folders that are copied, with no link in their paths. None holds another.
    trees: Vec<PathBuf>,
    /// Each way to write a copied folder's path, with its counterpart.
    spellings: Vec<(PathBuf, PathBuf)>,
}

impl Mirror {
    pub fn new(top: &Path) -> Self {
        Self { top: top.to_owned(), trees: Vec::new(), spellings: Vec::new() }
    }

    pub fn trees(&self) -> &[PathBuf] {
        &self.trees
    }

    pub fn holds(&self, real: &Path) -> bool {
        self.trees.iter().any(|tree| real.starts_with(tree))
    }

    fn is_above_tree(&self, real: &Path) -> bool {
        self.trees.iter().any(|tree| tree.starts_with(real))
    }

    /// Where a path leads, as far as links outside the trees decide that.
    pub fn resolve(&self, start: &Path, path: &Path) -> PathBuf {
        links::resolve(start, path, &self.trees)
    }

    /// It need not be there yet.
    pub fn add_tree(&mut self, folder: &Path) {
        let real = links::resolve(Path::new(""), folder, &[]);
        if !self.holds(&real) && !self.is_above_tree(&real) {
            self.spellings.push((real.clone(), self.path_of(&real)));
            self.trees.push(real);
        }
        self.add_other_name(folder);
    }

    /// Notes it if it leads into a tree through a link.
    pub fn add_other_name(&mut self, folder: &Path) {
        let (folder, real) = (folder.components().collect::<PathBuf>(), self.resolve(Path::new(""), folder));
        if folder.is_absolute() && self.holds(&real) && !self.holds(&folder) {
            self.spellings.push((folder, self.path_of(&real)));
        }
    }

    pub fn path_of(&self, real: &Path) -> PathBuf {
        let mut path = self.top.clone();
        for part in real.components() {
            match part {
                Component::Prefix(drive) => {
                    path.push(
                        drive.as_os_str().to_string_lossy().replace(|letter: char| !letter.is_alphanumeric(), ""),
                    );
                }
                Component::Normal(name) => path.push(name),
                Component::RootDir | Component::CurDir | Component::ParentDir => {}
            }
        }
        path
    }

    /// The target for the copy of a link that lies in the real `folder`.
    pub fn link_target(&self, folder: &Path, target: &Path) -> PathBuf {
        let real = self.resolve(folder, target);
        // Git tracks a link's text, so that stays wherever it leads to the right place.
        let is_plainly_relative = target.is_relative() && real == links::join(folder, target);
        if is_plainly_relative && self.holds(&real) {
            target.to_owned()
        } else if self.holds(&real) || self.is_above_tree(&real) {
            self.path_of(&real)
        } else if target.is_absolute() || is_plainly_relative && self.holds(folder) {
            target.to_owned()
        } else {
            real
        }
    }

    /// Makes the folders above the trees, with links to what else they hold.
    pub fn link_surroundings(&self, inherited: &Variables) -> Result<(), WorkspaceError> {
        let above: BTreeSet<_> = self.trees.iter().flat_map(|tree| tree.ancestors().skip(1)).collect();
        let not_linked: Vec<_> = TOOLS.not_linked.iter().flat_map(|path| expand_from_home(inherited, path)).collect();
        for folder in above {
            let counterpart = self.path_of(folder);
            fs::create_dir_all(&counterpart).map_err(WorkspaceError::file("made", &counterpart))?;
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let real = entry.path();
                // Git on the copy must not find a real repository above it.
                let is_git = entry.file_name() == ".git";
                if is_git || self.is_above_tree(&real) || place::is_copy(&real) || not_linked.contains(&real) {
                    continue;
                }
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                let target = if is_link { self.link_target(folder, &real) } else { real };
                // Windows lets few users make links, and few projects need these.
                let _ = files::link(&target, &counterpart.join(entry.file_name()));
            }
        }
        Ok(())
    }

    /// The text with the copy's paths in place of the trees', or `None` if it names none.
    pub fn moved(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut found = Vec::new();
        for (real, counterpart) in &self.spellings {
            let real = real.as_os_str().as_encoded_bytes();
            let is_whole = |at: &usize| starts_path(&text[..*at]) && !text.get(at + real.len()).is_some_and(is_in_name);
            found.extend(memmem::find_iter(text, real).filter(is_whole).map(|at| (at, real.len(), counterpart)));
        }
        found.sort();
        let (mut moved, mut done) = (Vec::new(), 0);
        for (at, length, counterpart) in found {
            if at >= done {
                moved.extend(&text[done..at]);
                moved.extend(counterpart.as_os_str().as_encoded_bytes());
                done = at + length;
            }
        }
        (done > 0).then(|| [&moved, &text[done..]].concat())
    }

    pub fn moved_text(&self, text: &str) -> Option<String> {
        String::from_utf8(self.moved(text.as_bytes())?).ok()
    }
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"._-+~@".contains(byte)
}

/// Whether a path can start after this. `/app` starts none in `src/app`, `$HOME/app` or `http://app`, but does in
/// `-I/app` and `file:///app`.
fn starts_path(before: &[u8]) -> bool {
    match before {
        [] | [.., b'/', b'/'] | [b'-', _] => true,
        [.., space, b'-', letter] if letter.is_ascii_alphabetic() && !is_in_name(space) => true,
        [.., last] => !is_in_name(last) && !b"/})*".contains(last),
    }
}
