//! Whose exit status is this? Follows every way that a line can run, and sees what became of one command in each.

use std::collections::BTreeSet;

use super::Command;
use super::programs::printed_files;
use super::script::{Node, Script};
use crate::model::lists;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    NotRun,
    Passed,
    Failed,
}

const ANY_FATE: [Fate; 3] = [Fate::NotRun, Fate::Passed, Fate::Failed];
/// Nested subshells multiply the work. When it runs out, anything may have happened.
const FUEL: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Behaviour {
    Succeeds,
    Fails,
    Either,
}

/// What the output shows of whether a command ran.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SeenChange {
    Unknown,
    Ran,
    DidNotRun,
    /// It ran, and printed that `$?` was zero, or that it was not.
    RanAfter {
        success: bool,
    },
}

/// What is known of each command of a line, by its index.
#[derive(Clone, PartialEq)]
pub struct Knowledge {
    pub behaviours: Vec<Behaviour>,
    pub seen_changes: Vec<SeenChange>,
}

impl Knowledge {
    pub fn usual(script: &Script, output: &str) -> Self {
        let behaviours = script.commands.iter().map(|command| usual_behaviour(command, output)).collect();
        Self { behaviours, seen_changes: vec![SeenChange::Unknown; script.commands.len()] }
    }
}

impl SeenChange {
    fn is_proof_of_running(self) -> bool {
        matches!(self, Self::Ran | Self::RanAfter { .. })
    }
}

/// Commands that fail so seldom, and so loudly, that a line's failure is not theirs unless the output says so.
fn usual_behaviour(command: &Command, output: &str) -> Behaviour {
    let program = command.program();
    let only_passes_on =
        command.piped_in && (program == "tee" || lists("tail head cat", program) && printed_files(command).is_empty());
    let quiet = !command.hides_errors && command.writes.iter().all(|file| file == "/dev/null");
    match program {
        "false" => Behaviour::Fails,
        "" | ":" | "true" if command.writes.is_empty() => Behaviour::Succeeds,
        _ if (only_passes_on || lists("cd pushd popd echo printf pwd set export", program))
            && quiet
            && !output.contains(&format!("{program}: ")) =>
        {
            Behaviour::Succeeds
        }
        _ => Behaviour::Either,
    }
}

/// What can have become of the command, if the line exited 0 and if it did not.
pub struct Fates {
    pub on_success: BTreeSet<Fate>,
    pub on_failure: BTreeSet<Fate>,
}

pub fn fates(script: &Script, known: &Knowledge, target: usize) -> Fates {
    let mut flow = Flow { script, known, target, fuel: FUEL };
    let start = World { ok: true, exited: false, errexit: false, pipefail: false, fate: Fate::NotRun, sighted: 0 };
    let mut worlds = flow.run(&script.root, BTreeSet::from([start]), false);
    let sighted = known.seen_changes.iter().filter(|change| change.is_proof_of_running()).count();
    worlds.retain(|world| world.sighted == sighted);
    let fates = |ok: bool| match flow.fuel {
        0 => ANY_FATE.into(),
        _ => worlds.iter().filter(|world| world.ok == ok).map(|world| world.fate).collect(),
    };
    Fates { on_success: fates(true), on_failure: fates(false) }
}

/// One way that the line may have run so far.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct World {
    ok: bool,
    exited: bool,
    errexit: bool,
    pipefail: bool,
    fate: Fate,
    /// How many of the commands that were seen to run have run.
    sighted: usize,
}

type Worlds = BTreeSet<World>;

struct Flow<'a> {
    script: &'a Script,
    known: &'a Knowledge,
    target: usize,
    fuel: usize,
}

impl Flow<'_> {
    /// `tested`: the status is being tested, which suspends `set -e`.
    fn run(&mut self, node: &Node, worlds: Worlds, tested: bool) -> Worlds {
        self.fuel = self.fuel.saturating_sub(1);
        let (mut ended, running): (Worlds, Worlds) =
            worlds.into_iter().partition(|world| world.exited || self.fuel == 0);
        if running.is_empty() {
            return ended;
        }
        let trip = |world: World| World { exited: world.exited || world.errexit && !world.ok && !tested, ..world };
        match node {
            Node::Command(index) => {
                ended.extend(running.into_iter().flat_map(|world| self.command(*index, world)).map(trip))
            }
            Node::Sequence(parts) => {
                ended.extend(parts.iter().fold(running, |worlds, part| self.run(part, worlds, tested)))
            }
            Node::Chain(first, links) => {
                let mut worlds = self.run(first, running, tested || !links.is_empty());
                for (at, (if_ok, link)) in links.iter().enumerate() {
                    let (taken, skipped): (Worlds, Worlds) = worlds.into_iter().partition(|world| world.ok == *if_ok);
                    worlds = &self.run(link, taken, tested || at + 1 < links.len()) | &skipped;
                }
                ended.extend(worlds);
            }
            Node::Not(inner) => ended.extend(
                self.run(inner, running, true).into_iter().map(|world| World { ok: world.ok == world.exited, ..world }),
            ),
            Node::If { condition, then, otherwise } => {
                let (yes, no) = self.run(condition, running, true).into_iter().partition(|world| world.ok);
                ended.extend(&self.run(then, yes, tested) | &self.run(otherwise, no, tested));
            }
            Node::Subshell(inner) => {
                ended.extend(running.into_iter().flat_map(|world| self.apart(inner, world, world, tested)).map(trip))
            }
            Node::Shell(inner) => {
                let fresh = |world| World { errexit: false, pipefail: false, ..world };
                ended.extend(
                    running.into_iter().flat_map(|world| self.apart(inner, world, fresh(world), false)).map(trip),
                );
            }
            Node::Pipeline(stages) => ended.extend(self.pipeline(stages, running, tested).into_iter().map(trip)),
            Node::Opaque(inner) => {
                let after = self.run(inner, running.clone(), tested);
                let holds_target = holds(inner, self.target);
                for world in after.into_iter().chain(running) {
                    let fates = if holds_target { &ANY_FATE[..] } else { &[world.fate] };
                    for (fate, ok) in fates.iter().flat_map(|fate| [(*fate, true), (*fate, false)]) {
                        ended.extend([World { fate, ok, ..world }, trip(World { fate, ok, ..world })]);
                    }
                }
            }
        }
        ended
    }

    /// Runs a part in a process of its own, whose options and `exit` end with it.
    fn apart(&mut self, node: &Node, outside: World, inside: World, tested: bool) -> Worlds {
        self.run(node, BTreeSet::from([inside]), tested)
            .into_iter()
            .map(|world| World { ok: world.ok, fate: world.fate, sighted: world.sighted, ..outside })
            .collect()
    }

    fn pipeline(&mut self, stages: &[Node], worlds: Worlds, tested: bool) -> Worlds {
        let mut worlds: Worlds = worlds.into_iter().map(|world| World { ok: true, ..world }).collect();
        for stage in stages {
            let mut next = Worlds::new();
            for before in worlds {
                let carried = before.ok || !before.pipefail;
                // A stage's `$?` is from before the pipeline, and not the previous stage's.
                for ok in [true, false] {
                    let ended = self.apart(stage, before, World { ok, ..before }, tested);
                    next.extend(ended.into_iter().map(|world| World { ok: world.ok && carried, ..world }));
                }
            }
            worlds = next;
        }
        worlds
    }

    fn command(&self, index: usize, world: World) -> Vec<World> {
        let (command, change) = (&self.script.commands[index], self.known.seen_changes[index]);
        match change {
            SeenChange::DidNotRun => return Vec::new(),
            SeenChange::RanAfter { success } if success != world.ok => return Vec::new(),
            SeenChange::Unknown | SeenChange::Ran | SeenChange::RanAfter { .. } => {}
        }
        let world = World { sighted: world.sighted + usize::from(change.is_proof_of_running()), ..world };
        let statuses: &[bool] = match (command.program(), command.arguments().first().map(String::as_str)) {
            ("exit", None | Some("$?")) => &[world.ok],
            ("exit", Some(code)) => match code.parse::<u8>() {
                Ok(0) => &[true],
                Ok(_) => &[false],
                Err(_) => &[true, false],
            },
            _ => match self.known.behaviours[index] {
                Behaviour::Succeeds => &[true],
                Behaviour::Fails => &[false],
                Behaviour::Either => &[true, false],
            },
        };
        let world = if command.program() == "set" { with_options(world, command.arguments()) } else { world };
        let fate = |ok| match ok {
            _ if index != self.target => world.fate,
            true => Fate::Passed,
            false => Fate::Failed,
        };
        let ran =
            statuses.iter().map(|ok| World { ok: *ok, fate: fate(*ok), exited: command.program() == "exit", ..world });
        ran.chain(command.may_not_start.then_some(World { ok: false, ..world })).collect()
    }
}

fn with_options(mut world: World, arguments: &[String]) -> World {
    let mut on = true;
    for argument in arguments {
        if argument.starts_with(['-', '+']) && !argument.starts_with("--") {
            on = argument.starts_with('-');
            if argument.contains('e') {
                world.errexit = on;
            }
        } else if argument == "errexit" {
            world.errexit = on;
        } else if argument == "pipefail" {
            world.pipefail = on;
        }
    }
    world
}

fn holds(node: &Node, target: usize) -> bool {
    match node {
        Node::Command(index) => *index == target,
        Node::Sequence(parts) | Node::Pipeline(parts) => parts.iter().any(|part| holds(part, target)),
        Node::Chain(first, links) => holds(first, target) || links.iter().any(|(_, link)| holds(link, target)),
        Node::Not(inner) | Node::Subshell(inner) | Node::Shell(inner) | Node::Opaque(inner) => holds(inner, target),
        Node::If { condition, then, otherwise } => [condition, then, otherwise].iter().any(|part| holds(part, target)),
    }
}
