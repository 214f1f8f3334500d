//! A path's role in its project.
