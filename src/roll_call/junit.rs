//! Reads the test cases of a JUnit file, in the dialects that runners write.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use crate::model::TestResult;

#[derive(Debug, PartialEq)]
pub struct Case {
    pub suite: String,
    pub name: String,
    pub result: TestResult,
    pub message: String,
}

#[derive(Debug, Default)]
pub struct Report {
    pub cases: Vec<Case>,
    /// It has a `testsuite` or `testsuites` element, so it is no other kind of XML.
    pub is_junit: bool,
    /// It breaks off, so cases may be missing.
    pub is_cut_short: bool,
}

pub fn parse(text: &str) -> Report {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut report = Report::default();
    let mut suites: Vec<Suite> = Vec::new();
    let mut case: Option<Case> = None;
    let mut is_reading_message = false;
    loop {
        let Ok(event) = reader.read_event() else {
            report.is_cut_short = true;
            return report;
        };
        match (event, &mut case) {
            (Event::Eof, _) => {
                report.is_cut_short = !suites.is_empty();
                return report;
            }
            (Event::Start(element), None) => match element.local_name().as_ref() {
                "testsuite" | "testsuites" => {
                    report.is_junit = true;
                    suites.push(Suite { name: attribute(&element, "name"), file: attribute(&element, "file") });
                }
                "testcase" => case = Some(case_of(&element, &suites)),
                _ => {}
            },
            // Surefire keeps earlier tries as `flakyFailure` and `rerunFailure`, which say nothing of the last.
            (Event::Start(element), Some(case)) => match element.local_name().as_ref() {
                "failure" | "error" if case.result != TestResult::Failed => {
                    case.result = TestResult::Failed;
                    case.message = attribute(&element, "message").unwrap_or_default();
                    is_reading_message = case.message.is_empty();
                }
                "skipped" if case.result == TestResult::Passed => case.result = TestResult::Skipped,
                _ => {}
            },
            (Event::Text(text), Some(case)) if is_reading_message => case.message.push_str(&text),
            (Event::CData(text), Some(case)) if is_reading_message => case.message.push_str(&text),
            (Event::GeneralRef(name), Some(case)) if is_reading_message => {
                case.message.push_str(&unescaped(&format!("&{};", &*name)));
            }
            (Event::End(element), _) => {
                is_reading_message = false;
                match element.local_name().as_ref() {
                    "testcase" => report.cases.extend(case.take()),
                    "testsuite" | "testsuites" => drop(suites.pop()),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

struct Suite {
    name: Option<String>,
    file: Option<String>,
}

fn case_of(element: &BytesStart, suites: &[Suite]) -> Case {
    let name = attribute(element, "name").unwrap_or_default();
    let file = attribute(element, "file").or_else(|| suites.iter().rev().find_map(|suite| suite.file.clone()));
    // CTest and jest-junit repeat the test's name as its class.
    let class = || attribute(element, "classname").filter(|class| *class != name);
    let suite = file.or_else(class).or_else(|| suites.last()?.name.clone()).unwrap_or_else(|| ".".to_owned());
    // GoogleTest and CTest say so of a disabled test.
    let has_not_run = matches!(attribute(element, "status").as_deref(), Some("notrun" | "disabled" | "skipped"));
    let result = if has_not_run { TestResult::Skipped } else { TestResult::Passed };
    Case { suite, name, result, message: String::new() }
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let found = element.try_get_attribute(name).ok()??;
    Some(unescaped(&found.value)).filter(|value| !value.is_empty())
}

fn unescaped(text: &str) -> String {
    unescape(text).map_or_else(|_| text.to_owned(), Into::into)
}
