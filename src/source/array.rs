//! A JSON array of events, read one element at a time.

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use serde::Deserializer;
use serde::de::{SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::json::MAX_ROW_BYTES;
use super::rows::{Item, Line, Parse, Sink};
use crate::model::{Problem, ProblemKind};

pub fn read<T>(text: impl Read, parse: Parse<T>, sink: Sink<T>) -> io::Result<()> {
    let element_bytes = Cell::new(0);
    let mut json =
        serde_json::Deserializer::from_reader(BufReader::new(Metered { text, element_bytes: &element_bytes }));
    let mut stopped = false;
    let elements = Elements { parse, sink: &mut *sink, element_bytes: &element_bytes, stopped: &mut stopped };
    let Err(error) = json.deserialize_seq(elements).and_then(|()| json.end()) else { return Ok(()) };
    let problem = |kind, cause: &str| {
        let at = format!("line {}, column {}", error.line(), error.column());
        Item::Problem(Problem { kind, at, message: format!("the rest of the array was not read: {cause}") })
    };
    let item = match error.classify() {
        _ if stopped => return Ok(()),
        _ if element_bytes.get() > MAX_ROW_BYTES => {
            problem(ProblemKind::RowOverLimit, "an element is longer than 64 MiB")
        }
        serde_json::error::Category::Io => return Err(error.into()),
        serde_json::error::Category::Eof => Item::TornTail,
        _ => problem(ProblemKind::BadRow, "it is not valid JSON"),
    };
    let _ = sink(item);
    Ok(())
}

/// Ends the text once one element has taken more than a row may.
struct Metered<'a, R> {
    text: R,
    element_bytes: &'a Cell<usize>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = if self.element_bytes.get() > MAX_ROW_BYTES { 0 } else { self.text.read(buffer)? };
        self.element_bytes.set(self.element_bytes.get() + length);
        Ok(length)
    }
}

struct Elements<'a, T> {
    parse: Parse<'a, T>,
    sink: Sink<'a, T>,
    element_bytes: &'a Cell<usize>,
    stopped: &'a mut bool,
}

impl<'de, T> Visitor<'de> for Elements<'_, T> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an array of events")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        let mut number = 0;
        while !*self.stopped
            && let Some(element) = elements.next_element::<Box<RawValue>>()?
        {
            number += 1;
            self.element_bytes.set(0);
            let item = Line::parse(element.get().as_bytes(), self.parse).into_item(|| format!("element {number}"));
            *self.stopped = item.is_some_and(|item| (self.sink)(item).is_break());
        }
        Ok(())
    }
}
