//! How a reader gets from the scan's page to a run.

use std::path::{Component, Path};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

/// A colon is escaped too, so that no folder's name can pose as a scheme.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub enum Way {
    Link(String),
    Command(String),
}

impl Way {
    /// Both paths are absolute. From a known folder the link is relative, so that it holds when both are published.
    pub fn link(page: &Path, from: Option<&Path>) -> Self {
        let name = |part: Component| percent_encode(part.as_os_str().as_encoded_bytes(), ESCAPED).to_string();
        let shared =
            from.map_or(0, |from| from.components().zip(page.components()).take_while(|(a, b)| a == b).count());
        let parts: Vec<_> = match from {
            Some(from) if shared > 0 => {
                let up = from.components().skip(shared).map(|_| "..".to_owned());
                up.chain(page.components().skip(shared).map(name)).collect()
            }
            _ => {
                let below_root = page.components().filter_map(|part| match part {
                    Component::RootDir => None,
                    Component::Prefix(drive) => {
                        Some(drive.as_os_str().to_string_lossy().trim_start_matches(r"\\?\").to_owned())
                    }
                    _ => Some(name(part)),
                });
                ["file://".to_owned()].into_iter().chain(below_root).collect()
            }
        };
        Self::Link(parts.join("/"))
    }
}
