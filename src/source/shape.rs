//! Fields whose shape differs from row to row.

use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A field that is text in one row, an object in another and a list in a third, read in one pass.
#[derive(Default)]
pub enum Shape<T> {
    Text(String),
    Object(Box<T>),
    List(Vec<Shape<T>>),
    #[default]
    Other,
}

impl<T> Shape<T> {
    pub fn into_object(self) -> Option<T> {
        if let Self::Object(object) = self { Some(*object) } else { None }
    }

    /// The object itself, or those of the list.
    pub fn objects(&self) -> impl Iterator<Item = &T> {
        let shapes = if let Self::List(items) = self { items } else { std::slice::from_ref(self) };
        shapes.iter().filter_map(|shape| if let Self::Object(object) = shape { Some(&**object) } else { None })
    }

    /// The text itself, or the objects' texts, one to a line.
    pub fn into_text(self, text_of: impl Fn(&T) -> Option<String>) -> String {
        match self {
            Self::Text(text) => text,
            other => other.objects().filter_map(text_of).reduce(|all, more| all + "\n" + &more).unwrap_or_default(),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Shape<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyShape(PhantomData))
    }
}

struct AnyShape<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for AnyShape<T> {
    type Value = Shape<T>;

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("any value")
    }

    fn visit_str<E>(self, text: &str) -> Result<Shape<T>, E> {
        Ok(Shape::Text(text.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Shape<T>, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(fields)).map(Shape::Object)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Shape<T>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = elements.next_element()? {
            // A row of a million numbers must not cost a million objects.
            if !matches!(item, Shape::Other) {
                items.push(item);
            }
        }
        Ok(Shape::List(items))
    }

    fn visit_unit<E>(self) -> Result<Shape<T>, E> {
        Ok(Shape::Other)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Shape<T>, E> {
        Ok(Shape::Other)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Shape<T>, E> {
        Ok(Shape::Other)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Shape<T>, E> {
        Ok(Shape::Other)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Shape<T>, E> {
        Ok(Shape::Other)
    }
}
