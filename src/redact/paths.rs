//! Takes the workspace, and the home folder that it lies in, out of text.

use std::borrow::Cow;

use memchr::memmem;

#[derive(Clone, Debug, Default)]
pub struct Folders {
    /// Each spelling of a folder and what stands for it, the workspace first.
    spellings: Vec<(String, Stand)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stand {
    Workspace,
    Home,
}

impl Folders {
    /// `workspace` is resolved. The home folder is read from it, so a log gives the same bytes on any machine.
    pub fn of(workspace: &str) -> Self {
        let parts: Vec<&str> = workspace.split('/').collect();
        let home = match parts.as_slice() {
            ["", "root", ..] => parts[..2].join("/"),
            [_, "home" | "Users", _, ..] => parts[..3].join("/"),
            _ => String::new(),
        };
        let mut spellings = Vec::new();
        for (folder, stand) in [(workspace, Stand::Workspace), (&home, Stand::Home)] {
            if folder.len() > 1 && crate::model::path::is_absolute(folder) {
                spellings.push((folder.to_owned(), stand));
                if !folder.starts_with('/') {
                    let lower_drive = folder[..1].to_ascii_lowercase() + &folder[1..];
                    for spelled in [folder, &lower_drive] {
                        spellings.extend([r"\\", r"\", "/"].map(|separator| (spelled.replace('/', separator), stand)));
                    }
                }
            }
        }
        Self { spellings }
    }

    pub fn remove<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        self.spellings
            .iter()
            .fold(text, |text, (folder, stand)| replace(&text, folder, *stand).map_or(text, Cow::Owned))
    }
}

fn replace(text: &str, folder: &str, stand: Stand) -> Option<String> {
    let in_name = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
    let (mut out, mut copied) = (String::new(), 0);
    for start in memmem::find_iter(text.as_bytes(), folder) {
        let (before, after) = (&text[..start], &text[start + folder.len()..]);
        let starts_a_path =
            [r"\n", " -I", " -L"].iter().any(|start| before.ends_with(start)) || super::ends_with_colour(before);
        let inside_other_path = before.ends_with(|letter| in_name(letter) || ".~".contains(letter)) && !starts_a_path;
        let longer_name = after.strip_prefix('.').unwrap_or(after).starts_with(in_name);
        if start < copied || inside_other_path || longer_name {
            continue;
        }
        out.push_str(text[copied..start].trim_end_matches("file://"));
        copied = start + folder.len();
        let separators = if folder.starts_with('/') { &['/'][..] } else { &['/', '\\'] };
        let child = after.trim_start_matches(separators);
        match stand {
            Stand::Home => out.push('~'),
            Stand::Workspace
                if child.len() < after.len()
                    && child.starts_with(|next: char| next.is_alphanumeric() || "._".contains(next)) =>
            {
                copied += after.len() - child.len();
            }
            Stand::Workspace => out.push('.'),
        }
    }
    (copied > 0).then(|| out + &text[copied..])
}
