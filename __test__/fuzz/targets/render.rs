use dsh_inquest::fold::Keep;
use dsh_inquest::load::{Input, Reader};
use dsh_inquest::model::Language;
use dsh_inquest::options::{JunitCases, Patch};
use dsh_inquest::render::document::Format;
use dsh_inquest::render::{audit, json, junit};
use dsh_inquest::source::InputFile;

/// Whatever reads must also render.
pub fn read_and_render(bytes: &[u8]) {
    let input = Input::of("input".into(), InputFile::spool(bytes).unwrap());
    if let Ok(report) = Reader::new(Patch::default()).unwrap().report(&input, Keep::ALL) {
        json::session_end(&report);
        junit::junit(&report, JunitCases::All);
        audit::audit(&report, Format::Markdown, Language::En, false);
    }
}
