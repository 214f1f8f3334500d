//! The vocabulary that every other layer shares. Nothing here does I/O or knows a vendor.

mod call;
mod check;
mod event;
mod own_run;
pub mod path;
mod phrase;
mod reading;
mod roll;
mod selection;
mod session;
pub mod source_files;
mod text;
mod units;
mod watched;

pub use call::*;
pub use check::*;
pub use event::*;
pub use own_run::*;
pub use phrase::*;
pub use reading::*;
pub use roll::*;
pub use selection::*;
pub use session::*;
pub use text::*;
pub use units::*;
pub use watched::*;

pub const PLUGIN_NAME: &str = env!("CARGO_PKG_NAME");
pub const PLUGIN_VERSION: &str = env!("CARGO_PKG_VERSION");

/// The word that stands for a unit variant in JSON, so that text and files spell it alike.
pub fn wire_name(variant: &impl serde::Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}
