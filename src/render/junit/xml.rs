//! Writes suites as XML.

use std::collections::HashMap;
use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Case, Mark, Suite};
use crate::model::{Millis, PLUGIN_NAME, iso_time, offset_after};
use crate::redact::{one_line, printable};

/// libxml2 refuses a text node of 10 MB, and a character takes up to four bytes.
const MAX_TEXT_CHARS: usize = 1_000_000;
const MAX_ATTRIBUTE_CHARS: usize = 1000;

pub(super) fn document(mut suites: Vec<Suite>, time: Millis) -> String {
    number_repeats(&mut suites);
    let mut writer = Writer::new_with_indent(Vec::new(), ' ', 2);
    write(&mut writer, &suites, time).expect("writing to memory cannot fail");
    String::from_utf8_lossy(&writer.into_inner()).into_owned() + "\n"
}

fn number_repeats(suites: &mut [Suite]) {
    let mut seen: HashMap<(String, String), u32> = HashMap::new();
    for case in suites.iter_mut().flat_map(|suite| &mut suite.cases) {
        let name = attribute(&case.name);
        case.name.clone_from(&name);
        // A tool's own name may end in ` #2`.
        while seen.contains_key(&(case.class.clone(), case.name.clone())) {
            let count = seen.entry((case.class.clone(), name.clone())).or_default();
            *count += 1;
            case.name = format!("{name} #{count}");
        }
        seen.insert((case.class.clone(), case.name.clone()), 1);
    }
}

fn attribute(text: &str) -> String {
    crate::model::ellipsized(&one_line(text), MAX_ATTRIBUTE_CHARS)
}

fn node_text(text: &str) -> String {
    match offset_after(text, MAX_TEXT_CHARS) {
        Some(end) => {
            format!("{}…[+{} more chars, cut to fit XML parsers]", printable(&text[..end]), text[end..].chars().count())
        }
        None => printable(text),
    }
}

fn write(writer: &mut Writer<Vec<u8>>, suites: &[Suite], time: Millis) -> io::Result<()> {
    let seconds = |time: Millis| format!("{:.3}", time.seconds());
    let count = |suites: &[Suite], mark: Option<Mark>| {
        let is_counted = |case: &&Case| mark.is_none() || case.mark.as_ref().map(|(own, ..)| *own) == mark;
        suites.iter().flat_map(|suite| &suite.cases).filter(is_counted).count().to_string()
    };
    let totals = |name: &str, suites: &[Suite], time| {
        vec![
            ("name", attribute(name)),
            ("tests", count(suites, None)),
            ("failures", count(suites, Some(Mark::Failure))),
            ("errors", count(suites, Some(Mark::Error))),
            ("time", seconds(time)),
        ]
    };
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    element(writer, "testsuites", &totals(PLUGIN_NAME, suites, time)).write_inner_content(|writer| {
        for suite in suites {
            let this = std::slice::from_ref(suite);
            let mut attributes = totals(&suite.name, this, suite.time);
            attributes
                .extend([("skipped", count(this, Some(Mark::Skipped))), ("timestamp", iso_time(suite.started_at))]);
            element(writer, "testsuite", &attributes).write_inner_content(|writer| {
                writer.create_element("properties").write_inner_content(|writer| {
                    suite.properties.iter().try_for_each(|(name, value)| {
                        element(writer, "property", &[("name", (*name).into()), ("value", attribute(value))])
                            .write_empty()
                            .map(drop)
                    })
                })?;
                suite.cases.iter().try_for_each(|case| write_case(writer, case, seconds(case.time.unwrap_or_default())))
            })?;
        }
        Ok(())
    })?;
    Ok(())
}

fn write_case(writer: &mut Writer<Vec<u8>>, case: &Case, seconds: String) -> io::Result<()> {
    let start = element(
        writer,
        "testcase",
        &[("name", case.name.clone()), ("classname", attribute(&case.class)), ("time", seconds)],
    );
    if case.mark.is_none() && case.output.is_empty() {
        return start.write_empty().map(drop);
    }
    start.write_inner_content(|writer| {
        if let Some((mark, kind, message)) = &case.mark {
            let name = match mark {
                Mark::Failure => "failure",
                Mark::Error => "error",
                Mark::Skipped => "skipped",
            };
            let body = if case.detail.is_empty() { message.clone() } else { format!("{message}\n\n{}", case.detail) };
            element(writer, name, &[("type", (*kind).into()), ("message", attribute(message))])
                .write_text_content(BytesText::new(&node_text(&body)))?;
        }
        if !case.output.is_empty() {
            writer.create_element("system-out").write_text_content(BytesText::new(&node_text(&case.output)))?;
        }
        Ok(())
    })?;
    Ok(())
}

fn element<'a>(
    writer: &'a mut Writer<Vec<u8>>,
    name: &'static str,
    attributes: &[(&str, String)],
) -> quick_xml::ElementWriter<'a, Vec<u8>> {
    writer.create_element(name).with_attributes(attributes.iter().map(|(key, value)| (*key, value.as_str())))
}
