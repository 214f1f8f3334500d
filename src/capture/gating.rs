//! Which gate a root is under. It is chosen as a turn begins, and a session at rest keeps the one that it last ran under.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::project::{self, Host};
use super::{Handle, Sessions};
use crate::load::{ProjectFileState, SessionGate};
use crate::model::GATE_REFUSED;
use crate::redact::Redactor;

impl Sessions {
    /// For a fault that is found only after the plugin has started.
    pub fn refuse_gate(&mut self, cause: String) {
        self.refusal = Some(cause);
        for root in self.trees.keys().copied().collect::<Vec<_>>() {
            if self.trees[&root].is_gate_current {
                self.renew_gate(root);
                self.note_work_if_writing(root);
            }
        }
    }

    /// The gate that a turn would be under if it began now.
    pub(super) fn next_gate(&self, root: Handle) -> Option<SessionGate> {
        let (tree, workspace) = (self.trees.get(&root)?, self.fold(root)?.session().workspace());
        let host = Host { asks_trust_in: tree.serves_web.then_some(&tree.store), has_shell: tree.has_shell };
        let gate = project::join(&self.reader, project::for_next_turn(&workspace, &tree.gate), host);
        Some(SessionGate {
            accepted: tree.gate.accepted.clone(),
            project_file: tree.gate.project_file.clone(),
            is_interactive: tree.serves_web && super::watching::may_watch(&self.reader.options),
            refusal: self.refusal.clone().or(gate.refusal.clone()),
            ..gate
        })
    }

    pub(super) fn renew_gate(&mut self, root: Handle) {
        let Some((gate, tree)) = self.next_gate(root).zip(self.trees.get_mut(&root)) else { return };
        let is_said = gate.refusal == self.refusal || tree.is_gate_current && gate.refusal == tree.gate.refusal;
        if let Some(cause) = gate.refusal.as_ref().filter(|_| !is_said) {
            crate::stderr::say(&format_args!("the gate is refused, so the run cannot pass: {cause}"));
        }
        (tree.gate, tree.is_gate_current) = (gate, true);
        self.apply_gate(root);
    }

    /// Also for a turn that was open when the plugin was loaded.
    pub(super) fn choose_gate_for_turn(&mut self, root: Handle) {
        let Some(tree) = self.trees.get(&root) else { return };
        // With no person there, the gate that the run began with holds for all of its turns.
        if tree.serves_web || !tree.is_gate_current {
            self.renew_gate(root);
        }
        self.trees.entry(root).and_modify(|tree| tree.gate.project_file = ProjectFileState::InTurn);
        self.store_gate(root);
    }

    pub(super) fn note_how_turn_left_gate(&mut self, root: Handle) {
        let Some((tree, member)) = self.trees.get_mut(&root).zip(self.members.get(&root)) else { return };
        let file = project::read(&member.fold.session().workspace());
        tree.gate.project_file = ProjectFileState::LeftAs(file.map(|file| file.digest));
        // The agent may have written a `.env`.
        self.apply_gate(root);
        self.store_gate(root);
    }

    /// Gives the root and its subagents the options and the secrets that follow from its gate and its workspace.
    pub(super) fn apply_gate(&mut self, root: Handle) {
        let Some((tree, member)) = self.trees.get_mut(&root).zip(self.members.get_mut(&root)) else { return };
        member.fold.set_lack(GATE_REFUSED, tree.gate.refusal.is_some());
        let session = member.fold.session();
        if !tree.serves_web && Some(&session.header.id) == self.first_root.as_ref() {
            self.sets_exit_code.store(tree.gate.gate.exit || tree.gate.refusal.is_some(), Relaxed);
        }
        tree.secrets = self.reader.secrets.with_env_files_in(session.workspace().as_ref());
        for member in self.members.values_mut().filter(|member| member.root == root) {
            let own = self.overrides.get(&member.fold.session().header.id).unwrap_or(&self.reader.options);
            member.fold.set_options(Arc::new(tree.gate.applied_to(own)), &tree.secrets);
        }
    }

    /// A session with no gate and no watch leaves no file.
    pub(super) fn store_gate(&self, root: Handle) {
        let Some((tree, fold)) = self.trees.get(&root).zip(self.fold(root)) else { return };
        let (gate, header) = (&tree.gate, &fold.session().header);
        let is_worth_keeping = gate.gate.asks_anything()
            || !gate.accepted.is_empty()
            || gate.refusal.is_some()
            || gate.audit != Default::default()
            || self.watches(root)
            || SessionGate::is_stored(&tree.store, &header.id);
        if !is_worth_keeping {
            return;
        }
        let redactor = Redactor::new(&self.reader.options.redact, header.cwd.as_deref(), &tree.secrets);
        if let Err(error) = gate.write(&tree.store, &header.id, &redactor) {
            crate::stderr::warn(&format_args!("a later audit will lack this session's gate: its journal: {error}"));
        }
    }
}
