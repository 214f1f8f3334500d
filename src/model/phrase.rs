//! Text for people, in both languages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    /// Reads a tag such as `zh-CN` or `en_US.UTF-8`: English unless it is Chinese.
    pub fn of_tag(tag: &str) -> Self {
        if tag.get(..2).is_some_and(|code| code.eq_ignore_ascii_case("zh")) { Self::Zh } else { Self::En }
    }

    pub fn pick<T>(self, en: T, zh: T) -> T {
        match self {
            Self::En => en,
            Self::Zh => zh,
        }
    }
}

/// One message in both languages. Files hold the English alone, so one read back has no Chinese.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Phrase {
    pub en: String,
    #[serde(skip)]
    pub zh: Option<String>,
}

impl Phrase {
    pub fn get(&self, language: Language) -> &str {
        language.pick(&self.en, self.zh.as_ref().unwrap_or(&self.en))
    }
}

/// Formats a [`Phrase`] from an English and a Chinese template with inline arguments.
macro_rules! phrase {
    ($en:literal, $zh:literal $(,)?) => {
        $crate::model::Phrase { en: format!($en), zh: Some(format!($zh)) }
    };
}

/// Formats the one of two templates that a [`Language`] asks for.
macro_rules! say {
    ($language:expr, $en:literal, $zh:literal $(,)?) => {
        match $language {
            $crate::model::Language::En => format!($en),
            $crate::model::Language::Zh => format!($zh),
        }
    };
}

pub(crate) use {phrase, say};

/// `1 call`, `2 calls`
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", super::grouped(count), if count == 1 { "" } else { "s" })
}
