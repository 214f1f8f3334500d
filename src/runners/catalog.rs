//! All runners, read once from the files that the build embeds.

use std::collections::HashMap;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use serde_json::{Map, Value};

use super::Runner;

/// Each runner's folder and file.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/runners.rs"));
/// The file with what holds for any program.
const COMMON: &str = "any";

pub struct Catalog {
    runners: Vec<Runner>,
    /// For each program, its runners and their commands, the longest command first.
    by_program: HashMap<String, Vec<(usize, usize)>>,
    words: AhoCorasick,
    /// For each of `words`, the patterns that need it.
    patterns_by_word: Vec<Vec<usize>>,
    pattern_count: usize,
}

pub fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::load);
    &CATALOG
}

type Fields = Map<String, Value>;

/// A file's fields on top of those of the runner that it is `like`, and the runner whose `output` it has.
fn with_inherited(id: &'static str, files: &HashMap<&'static str, Fields>) -> (Fields, &'static str) {
    let mut own = files[id].clone();
    let Some(like) = own.shift_remove("like") else { return (own, id) };
    let (like, _) = files.get_key_value(like.as_str().unwrap_or_default()).expect("`like` names a runner");
    let (mut fields, family) = with_inherited(like, files);
    let family = if own.contains_key("output") { id } else { family };
    for (key, value) in own {
        match (fields.get_mut(&key), value) {
            (Some(Value::Object(inherited)), Value::Object(changes)) if key == "flags" => inherited.extend(changes),
            (_, value) => drop(fields.insert(key, value)),
        }
    }
    (fields, family)
}

impl Catalog {
    fn load() -> Self {
        let parse = |(id, text): &(&'static str, &str)| {
            (*id, serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("runners/{id}: {error}")))
        };
        let files: HashMap<_, Fields> = FILES.iter().map(parse).collect();
        let read = |id| {
            let (fields, family) = with_inherited(id, &files);
            let runner = serde_json::from_value(fields.into()).unwrap_or_else(|error| panic!("runners/{id}: {error}"));
            Runner { id, family, ..runner }
        };
        let mut runners: Vec<Runner> = FILES.iter().map(|(id, _)| read(id)).collect();
        runners.sort_by_key(|runner| runner.id);

        let mut needs: indexmap::IndexMap<Vec<u8>, Vec<usize>> = indexmap::IndexMap::new();
        let mut pattern_count = 0;
        for pattern in runners.iter_mut().flat_map(|runner| runner.output.patterns_mut()).flat_map(|list| &mut list.0) {
            pattern.number = pattern_count;
            pattern.required_words().into_iter().for_each(|word| needs.entry(word).or_default().push(pattern_count));
            pattern_count += 1;
        }
        let words = AhoCorasick::new(needs.keys()).expect("a few hundred short words");

        let mut by_program: HashMap<String, Vec<(usize, usize)>> = HashMap::new();
        for (index, runner) in runners.iter().enumerate() {
            for (spelling, command) in runner.commands.iter().enumerate() {
                by_program.entry(command.split(' ').take(1).collect()).or_default().push((index, spelling));
            }
        }
        for spellings in by_program.values_mut() {
            spellings.sort_by_key(|(index, spelling)| std::cmp::Reverse(runners[*index].commands[*spelling].len()));
        }
        Self { runners, by_program, words, patterns_by_word: needs.into_values().collect(), pattern_count }
    }

    pub fn all(&self) -> &[Runner] {
        &self.runners
    }

    /// One runner for each kind of output.
    pub fn families(&self) -> impl Iterator<Item = &Runner> {
        self.runners.iter().filter(|runner| runner.family == runner.id && runner.id != COMMON)
    }

    pub fn get(&self, id: &str) -> Option<&Runner> {
        self.runners.binary_search_by_key(&id, |runner| runner.id).ok().map(|index| &self.runners[index])
    }

    pub fn common(&self) -> &Runner {
        self.get(COMMON).expect("runners/any")
    }

    /// The runners that a program can be, each with the command that makes it so.
    pub fn spellings(&self, program: &str) -> impl Iterator<Item = (&Runner, &str)> {
        let spellings = self.by_program.get(program).into_iter().flatten();
        spellings.map(|(index, spelling)| (&self.runners[*index], self.runners[*index].commands[*spelling].as_str()))
    }

    pub fn launcher(&self, program: &str) -> Option<&Runner> {
        self.spellings(program).map(|(runner, _)| runner).find(|runner| runner.launches.is_some())
    }

    pub(super) fn possible_patterns(&self, text: &str) -> Vec<bool> {
        let mut possible = vec![false; self.pattern_count];
        for word in self.words.find_overlapping_iter(text) {
            self.patterns_by_word[word.pattern()].iter().for_each(|pattern| possible[*pattern] = true);
        }
        possible
    }
}

#[cfg(test)]
#[test]
fn every_pattern_compiles_and_needs_a_word_that_ordinary_text_lacks() {
    let mut catalog = Catalog::load();
    for runner in &mut catalog.runners {
        let id = runner.id;
        for pattern in runner.output.patterns_mut().into_iter().flat_map(|list| &list.0) {
            let is_rare = pattern.required_words().iter().all(|word| word.len() >= 2);
            assert!(is_rare, "runners/{id}: {} needs more literal text", pattern.regex());
        }
    }
}
