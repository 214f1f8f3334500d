fn main() -> std::process::ExitCode {
    dsh_inquest::cli::run(std::env::args_os()).into()
}
