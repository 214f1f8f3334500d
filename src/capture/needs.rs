//! What the gate needs of a host, and what follows when a host lacks it.

use super::sessions::{Handle, Sessions};
use crate::model::Unrecorded;

/// By the host's name for each.
const NEEDS: [(&str, &str); 3] = [
    ("snapshotEvents", "the session's first events, since this host does not give a session's history"),
    ("tools/execute", "the workspace around each call, since this host did not call `tools/execute`"),
    ("agent/turn-stopping", "a verdict before the agent stopped, since this host did not call `agent/turn-stopping`"),
];

impl Sessions {
    pub fn note_missing(&mut self, handle: Handle, name: &str) {
        let root = self.members.get(&handle).map_or(handle, |member| member.root);
        let is_needed = match name {
            "tools/execute" => self.watches(root),
            "agent/turn-stopping" => self.trees.get(&root).is_some_and(|tree| tree.gate.gate.send_back > 0),
            _ => true,
        };
        let need = NEEDS.iter().find(|(known, _)| is_needed && *known == name);
        let Some(((_, what), member)) = need.zip(self.members.get_mut(&handle)) else { return };
        let lack = Unrecorded { what, decides: true };
        if !member.fold.session().quality.unrecorded.contains(&lack) {
            crate::stderr::say(&format!(
                "this dsh lacks `{name}`, so the verdict cannot be a pass; try a newer dsh-inquest"
            ));
            member.fold.lack(lack);
        }
    }
}
