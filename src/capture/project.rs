//! The workspace's own `inquest.yml`: how its gate joins the profile's, and whether a person has trusted it.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ring::digest;
use serde_json::json;

use crate::engine::Journal;
use crate::load::config::{Config, MAX_BYTES, PROJECT_FILE};
use crate::load::{ProjectFileState, ProjectGate, Reader, SessionGate};
use crate::options::{OptionError, Options, Patch};
use crate::redact::MASK;
use crate::source::dsh::store::Store;

/// The settings that make us run something, or hand it a secret.
const NEED_TRUST: [&str; 2] = ["commands", "pass_env"];
/// These mean nothing without them.
const FOLLOW_COMMANDS: [&str; 2] = ["verify", "require_proof"];

pub fn has_project_file(workspace: &str) -> bool {
    Path::new(workspace).join(PROJECT_FILE).symlink_metadata().is_ok()
}

/// `None` if the workspace has no such file.
pub fn read(workspace: &str) -> Option<ProjectGate> {
    if workspace.is_empty() || !has_project_file(workspace) {
        return None;
    }
    let content = content_of(&Path::new(workspace).join(PROJECT_FILE));
    let folder = Path::new(workspace).canonicalize().unwrap_or_else(|_| workspace.into());
    let hashed = [folder.as_os_str().as_encoded_bytes(), b"\0", content.as_deref().unwrap_or_default()].concat();
    let digest = digest::digest(&digest::SHA256, &hashed).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    Some(match content.map_err(Into::into).and_then(|content| Config::of_bytes(&content)) {
        Ok(config) => ProjectGate { digest, settings: config.patch.keys_of("gate"), error: None },
        Err(error) => ProjectGate { digest, error: Some(format!("{PROJECT_FILE}: {error}")), ..ProjectGate::default() },
    })
}

fn content_of(file: &Path) -> io::Result<Vec<u8>> {
    if !file.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut content = Vec::new();
    fs::File::open(file)?.take(MAX_BYTES).read_to_end(&mut content)?;
    Ok(content)
}

/// The project's gate for a turn that begins now. A person's edit of the file counts, and the agent's never does.
pub fn for_next_turn(workspace: &str, earlier: &SessionGate) -> Option<ProjectGate> {
    let now = read(workspace);
    let digest_of = |project: &Option<ProjectGate>| project.as_ref().map(|project| project.digest.clone());
    let is_persons = match &earlier.project_file {
        ProjectFileState::BeforeFirstTurn => true,
        ProjectFileState::InTurn => false,
        ProjectFileState::LeftAs(digest) => *digest != digest_of(&now),
    };
    if is_persons || digest_of(&now) == digest_of(&earlier.project) {
        return now;
    }
    let mut kept = earlier.project.clone()?;
    let commands = json!(kept.settings.get("commands")).to_string();
    // After a restart only the journal has it, masked and cut.
    if commands.contains(MASK) || commands.contains('…') {
        kept.error = Some(format!("{PROJECT_FILE} was changed during a turn; restore it, or start a new session"));
    }
    Some(kept)
}

/// What the host allows.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    /// Where trust is remembered, in a profile that asks for it.
    pub asks_trust_in: Option<&'a Store>,
    pub has_shell: bool,
}

/// The project's gate with the profile's on top.
pub fn join(profile: &Reader, project: Option<ProjectGate>, host: Host) -> SessionGate {
    let mut settings = project.as_ref().map(|project| project.settings.clone()).unwrap_or_default();
    let applies =
        |key: &&str| settings.get(*key).is_some_and(|list| *list != json!([])) && !profile.patch.sets("gate", key);
    let is_untrusted =
        host.asks_trust_in.zip(project.as_ref()).is_some_and(|(store, project)| !is_trusted(store, project));
    let lacks_trust = is_untrusted && NEED_TRUST.iter().any(applies);
    if is_untrusted {
        settings.retain(|key, _| !NEED_TRUST.contains(&&**key) && !FOLLOW_COMMANDS.contains(&&**key));
    }
    let joined = Patch::strict(json!({"gate": settings})).and_then(|patch| live_options(profile, patch, host));
    let refusal = project.as_ref().and_then(|project| project.error.clone());
    let refusal = refusal.or(joined.as_ref().err().map(|error| format!("{PROJECT_FILE}: {error}")));
    let mut gate = SessionGate::of(joined.as_ref().unwrap_or(&profile.options));
    if project.is_some() {
        gate.gate.protect.add_file(PROJECT_FILE);
    }
    SessionGate { project, lacks_trust, refusal, ..gate }
}

fn live_options(profile: &Reader, mut patch: Patch, host: Host) -> Result<Options, OptionError> {
    patch.extend(&profile.patch.only("gate"));
    let mut options = profile.options.patched(&patch)?;
    options.choose_live_defaults(&patch);
    options.gate.verify &= host.has_shell || patch.sets("gate", "verify");
    options.check_for_run()?;
    Ok(options)
}

/// It lies in dsh's home, where a sandboxed agent cannot write.
fn trust_file(store: &Store, project: &ProjectGate) -> PathBuf {
    Journal::folder_of(store).with_file_name("inquest-trusted").join(&project.digest)
}

pub fn is_trusted(store: &Store, project: &ProjectGate) -> bool {
    trust_file(store, project).is_file()
}

/// The file holds the folder's name, for a person who wants to take the trust back.
pub fn trust(store: &Store, project: &ProjectGate, workspace: &str) -> io::Result<()> {
    let file = trust_file(store, project);
    fs::create_dir_all(file.with_file_name(""))?;
    fs::write(file, format!("{workspace}\n"))
}

/// What a person allows by trusting it.
pub fn needing_trust(project: &ProjectGate) -> Vec<(String, serde_json::Value)> {
    project.settings.clone().into_iter().filter(|(key, _)| NEED_TRUST.contains(&&**key)).collect()
}
