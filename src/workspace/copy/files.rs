//! Copies, writes and removes files. Nothing is hard-linked, since a write would show in both.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::SystemTime;

use super::listing::{Folder, Listing};
use super::mirror::Mirror;
use crate::parallel::in_parallel;
use crate::workspace::tools::TOOLS;
use crate::workspace::{WorkspaceError, content};

pub fn copy_all(listing: &Listing, mirror: &Mirror) -> Result<(), WorkspaceError> {
    in_parallel(&listing.folders, |folder| copy_folder(folder, mirror)).into_iter().collect()
}

fn copy_folder(folder: &Folder, mirror: &Mirror) -> Result<(), WorkspaceError> {
    let counterpart = mirror.path_of(&folder.path);
    fs::create_dir_all(&counterpart).map_err(WorkspaceError::file("made", &counterpart))?;
    let bound = outputs_bound_to_workspace(folder, mirror);
    for (name, metadata) in &folder.files {
        if !bound.iter().any(|stem| name.to_string_lossy().contains(stem)) {
            let real = folder.path.join(name);
            copy_entry(&real, metadata, &counterpart.join(name), folder.holds_paths, mirror)
                .map_err(WorkspaceError::file("copied", &real))?;
        }
    }
    Ok(())
}

/// The stems of the outputs that have a real path built in, and so would read and write there.
fn outputs_bound_to_workspace(folder: &Folder, mirror: &Mirror) -> Vec<String> {
    let notes = &TOOLS.built_in_paths;
    let names_tree =
        |line: &str| notes.lines.iter().any(|start| line.starts_with(start)) && mirror.moved_text(line).is_some();
    let says_so = |name: &&Path| {
        let text = content::bytes_of(&folder.path.join(name)).unwrap_or_default();
        String::from_utf8_lossy(&text).lines().any(names_tree)
    };
    let names = folder.files.iter().map(|(name, _)| Path::new(name));
    let found = names.filter(|name| name.extension().is_some_and(|found| *found == *notes.extension)).filter(says_so);
    found.filter_map(|name| Some(name.file_stem()?.to_string_lossy().into_owned())).collect()
}

/// A file that has vanished or cannot be read is left out.
pub fn copy_entry(real: &Path, metadata: &Metadata, to: &Path, holds_paths: bool, mirror: &Mirror) -> io::Result<()> {
    let copied = if metadata.is_symlink() {
        real.read_link().and_then(|target| link(&mirror.link_target(real.parent().unwrap_or(real), &target), to))
    } else if (holds_paths || TOOLS.path_holders.is_match(real))
        && let Some(moved) = content::bytes_of(real).ok().and_then(|bytes| with_moved_paths(&bytes, mirror))
    {
        write(to, &moved).and_then(|()| fs::set_permissions(to, metadata.permissions()))
    } else {
        copy_with_time(real, metadata, to)
    };
    match copied {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => Ok(()),
        other => other,
    }
}

pub fn with_moved_paths(bytes: &[u8], mirror: &Mirror) -> Option<Vec<u8>> {
    if bytes.contains(&0) { None } else { mirror.moved(bytes) }
}

/// Build tools tell by the time what is up to date. The file system clones the file where it can.
#[cfg(target_os = "linux")]
pub fn copy_with_time(from: &Path, metadata: &Metadata, to: &Path) -> io::Result<()> {
    use std::io::Read;
    let source = content::open(from)?;
    let mut target = File::create_new(to)?;
    io::copy(&mut source.take(metadata.len()), &mut target)?;
    target.set_modified(metadata.modified()?)?;
    target.set_permissions(metadata.permissions())
}

/// Here the system's own call keeps the time, and clones.
#[cfg(not(target_os = "linux"))]
pub fn copy_with_time(from: &Path, _: &Metadata, to: &Path) -> io::Result<()> {
    fs::copy(from, to).map(drop)
}

pub fn write(location: &Path, bytes: &[u8]) -> io::Result<()> {
    File::create_new(location)?.write_all(bytes)
}

/// By the exact clock: the file system's own lags, and could give the time of the last run's last output.
pub fn touch(file: &Path) -> io::Result<()> {
    File::options().read(true).write(cfg!(windows)).open(file)?.set_modified(SystemTime::now())
}

/// Whatever is there, also with read-only folders in it. It follows no link.
pub fn remove(location: &Path) -> io::Result<()> {
    let Ok(metadata) = location.symlink_metadata() else { return Ok(()) };
    if !metadata.is_dir() {
        // To Windows, a link to a folder is a folder.
        return fs::remove_file(location).or_else(|error| fs::remove_dir(location).map_err(|_| error));
    }
    fs::remove_dir_all(location).or_else(|_| {
        let mut left = vec![location.to_owned()];
        while let Some(folder) = left.pop() {
            make_writable(&folder);
            let entries = folder.read_dir().into_iter().flatten().flatten();
            left.extend(
                entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()),
            );
        }
        fs::remove_dir_all(location)
    })
}

/// If it fails, so does the write that needed it, with a better message.
#[cfg(unix)]
pub fn make_writable(folder: &Path) {
    use std::os::unix::fs::PermissionsExt;
    if let Some(found) = folder.symlink_metadata().ok().filter(|found| found.is_dir())
        && found.permissions().mode() & 0o700 != 0o700
    {
        let _ = fs::set_permissions(folder, PermissionsExt::from_mode(found.permissions().mode() | 0o700));
    }
}

#[cfg(unix)]
pub fn make_executable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(unix)]
pub fn link(target: &Path, location: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, location)
}

#[cfg(windows)]
pub fn make_writable(_: &Path) {}

#[cfg(windows)]
pub fn make_executable(_: &Path) -> io::Result<()> {
    Ok(())
}

#[cfg(windows)]
pub fn link(target: &Path, location: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let is_file = location.parent().unwrap_or(location).join(target).is_file();
    if is_file { symlink_file(target, location) } else { symlink_dir(target, location) }
}
