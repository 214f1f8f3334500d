//! A piece of a file's start, by which its kind is told.

use serde::Deserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};

/// A row, or all of the file's start. If it begins with a JSON object, that need not be whole.
pub struct Sample<'a> {
    pub text: &'a str,
    keys: Vec<String>,
    type_name: String,
}

impl<'a> Sample<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut sample = Self { text, keys: Vec::new(), type_name: String::new() };
        // The keys before a cut or a fault tell as much as those of a whole object.
        let _ = serde_json::Deserializer::from_str(text).deserialize_map(&mut sample);
        sample
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|own| own == key)
    }

    /// The value of `type`, or nothing.
    pub fn type_name(&self) -> &str {
        &self.type_name
    }
}

impl<'de> Visitor<'de> for &mut Sample<'_> {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(key) = fields.next_key::<String>()? {
            let is_type = key == "type";
            self.keys.push(key);
            if is_type {
                self.type_name = fields.next_value()?;
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
