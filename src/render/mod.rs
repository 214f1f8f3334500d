//! Reports to bytes. Renderers only read, and never look at the clock.

pub mod audit;
pub mod comparison;
pub mod document;
mod explain;
pub mod html;
pub mod json;
pub mod junit;
mod markdown;
pub mod otlp;
pub mod review;
pub mod sarif;
pub mod scan;
pub mod sessions;
pub mod summary;
pub mod words;
