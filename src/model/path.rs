//! Paths as a log spells them. They come from any platform, so this is text work and never touches a disk.

pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

/// Joins and normalises: forward slashes, an upper-case drive, no `.`, and `..` only at the start.
/// The empty path is the base of a session whose folder is unknown.
pub fn resolve(base: &str, path: &str) -> String {
    if let Some(on_drive) = as_windows_spells_it(path).filter(|_| has_drive(base)) {
        return resolve("", &on_drive);
    }
    if is_resolved_unix_path(path) {
        return path.to_owned();
    }
    let joined = if is_absolute(path) || base.is_empty() { path.to_owned() } else { format!("{base}/{path}") };
    let mut parts: Vec<&str> = Vec::new();
    for part in joined.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    let mut resolved = parts.join("/");
    if joined.starts_with(['/', '\\']) {
        resolved.insert(0, '/');
    } else if is_absolute(&joined) && !resolved.is_empty() && resolved.is_char_boundary(1) {
        resolved[..1].make_ascii_uppercase();
    }
    resolved
}

fn has_drive(path: &str) -> bool {
    is_absolute(path) && !path.starts_with(['/', '\\'])
}

/// `D:\app` is `/d/app` in Git Bash, `/mnt/d/app` in WSL and `/cygdrive/d/app` in Cygwin.
fn as_windows_spells_it(path: &str) -> Option<String> {
    let rest = ["/mnt/", "/cygdrive/", "/"].iter().find_map(|start| path.strip_prefix(start))?;
    let (drive, rest) = rest.split_at_checked(1)?;
    let is_drive = drive.as_bytes()[0].is_ascii_alphabetic() && (rest.is_empty() || rest.starts_with('/'));
    is_drive.then(|| format!("{drive}:/{rest}"))
}

/// As most paths in a log are.
fn is_resolved_unix_path(path: &str) -> bool {
    path.starts_with('/') && !path.ends_with('/') && ["/.", "//", "\\"].iter().all(|part| !path.contains(part))
}

/// The part of `path` below `dir`, empty for `dir` itself. Both must be resolved.
pub fn below<'a>(dir: &str, path: &'a str) -> Option<&'a str> {
    let rest = path.strip_prefix(dir)?;
    if dir.is_empty() || dir.ends_with('/') || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub fn contains(dir: &str, path: &str) -> bool {
    below(dir, path).is_some()
}

/// `path` is resolved.
pub fn is_temporary(path: &str) -> bool {
    ["/tmp", "/private", "/var/tmp", "/var/folders"].iter().any(|folder| contains(folder, path))
        || path.contains("/AppData/Local/Temp/")
}

pub fn file_name(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolves_paths_of_any_platform() {
        assert_eq!(resolve("/srv/app", "./src/../lib/a.js"), "/srv/app/lib/a.js");
        assert_eq!(resolve("/srv/app", "/tmp/x"), "/tmp/x");
        assert_eq!(resolve(r"c:\work\app", r".\src\a.ts"), "C:/work/app/src/a.ts");
        for path in ["/d/app", "/mnt/d/app", "/cygdrive/d/app"] {
            assert_eq!([resolve("D:/app", path), resolve("/srv", path)], ["D:/app", path]);
        }
        assert_eq!(resolve("", "../../a"), "../../a");
    }

    #[test]
    fn a_sibling_with_the_same_prefix_is_outside() {
        assert_eq!(below("/srv/app", "/srv/app/src"), Some("src"));
        assert_eq!(below("/srv/app", "/srv/app2"), None);
    }
}
