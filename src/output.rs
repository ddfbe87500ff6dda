//! Results go to stdout and all other output to stderr. A broken pipe is not an error.

use crate::diagnostic::{Context, Result};
use std::io::{ErrorKind, Write};

/// Writes a line to standard error, in color if color is enabled.
#[macro_export]
macro_rules! print_stderr {
    ($($format:tt)*) => {{
        use std::io::Write;
        let _ = writeln!(anstream::stderr(), $($format)*);
    }};
}

/// Writes `bytes` to standard output unmodified.
pub fn print_stdout(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.with_context("write to standard output"),
    }
}

pub fn is_color_enabled() -> bool {
    anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
}

/// "1 file", "2 files".
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats `title`, followed by one line per `(label, text)` pair in `rows`.
pub fn format_table(title: &str, rows: &[(&str, String)]) -> String {
    let rows = rows.iter().map(|(label, text)| format!("\n  {label:17}{text}"));
    format!("{title}:{}", rows.collect::<String>())
}
