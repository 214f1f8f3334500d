//! The user's own prices. We ship none, since they change and differ by contract.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// By a model's name, or by the start of names followed by `*`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Prices(BTreeMap<String, Price>);

/// For a million tokens. A kind that is left out has no price, which is not a price of 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Price {
    /// Input that was not cached.
    #[schemars(range(min = 0))]
    pub input: Option<f64>,
    /// Output, reasoning included.
    #[schemars(range(min = 0))]
    pub output: Option<f64>,
    #[schemars(range(min = 0))]
    pub cache_read: Option<f64>,
    #[schemars(range(min = 0))]
    pub cache_write: Option<f64>,
}

impl Prices {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The model's own entry, or else the one with the longest start that fits.
    pub fn of(&self, model: &str) -> Option<Price> {
        let fits = |name: &str| name.strip_suffix('*').is_some_and(|start| model.starts_with(start));
        let by_start = || self.0.iter().filter(|(name, _)| fits(name)).max_by_key(|(name, _)| name.len());
        self.0.get_key_value(model).or_else(by_start).map(|(_, price)| *price)
    }
}
