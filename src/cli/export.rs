use std::path::PathBuf;

use clap::Args;

use super::CliError;
use super::invocation::{INPUT_HELP, Invocation};
use crate::export::Exporter;
use crate::fold::Keep;
use crate::render::otlp;

/// Send a run to an OpenTelemetry receiver, over OTLP/HTTP
#[derive(Args)]
#[command(
    after_help = "Example:\n  dsh-inquest export session-1a2b --endpoint http://localhost:4318\n\nThe OTEL_EXPORTER_OTLP_* variables are honoured."
)]
pub struct Export {
    #[arg(help = INPUT_HELP)]
    input: PathBuf,
    /// The receiver; /v1/traces is added to a URL with no path [default: $OTEL_EXPORTER_OTLP_ENDPOINT]
    #[arg(long, value_name = "URL")]
    endpoint: Option<String>,
    /// Also send answers, commands, failed calls' output and findings, redacted
    #[arg(long)]
    include_content: bool,
}

impl Export {
    pub fn run(&self, invocation: &Invocation) -> Result<u8, CliError> {
        let exporter = Exporter::new(self.endpoint.as_deref()).map_err(CliError::Usage)?;
        let report = invocation.report(&invocation.reader, Some(&self.input), Keep::ALL)?;
        super::render::warn_of_partial_trace(&report);
        let spans = otlp::spans(&report, self.include_content);
        exporter.send(&spans).map_err(CliError::Send)?;
        invocation.print(&format!(
            "Sent {} to {}\n",
            crate::model::counted(spans.len(), "span"),
            exporter.destination()
        ))?;
        Ok(0)
    }
}
