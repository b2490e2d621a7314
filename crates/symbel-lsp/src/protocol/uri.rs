//! `file:` URIs to paths and back. A path has `/` between its parts on every platform.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The path that a URI names, if it is that of a file.
pub fn to_path(uri: &str) -> Option<String> {
    let (_, rest) = uri.split_once(':').filter(|parts| parts.0.eq_ignore_ascii_case("file"))?;
    let rest = rest.strip_prefix("//localhost/").map_or(rest.into(), |rest| format!("/{rest}"));
    let rest = rest.strip_prefix("//").filter(|rest| rest.starts_with('/')).unwrap_or(&rest);
    let path = percent_decode_str(rest).decode_utf8().ok()?;
    // Editors differ in the case that they give a drive's letter.
    match path.as_bytes() {
        &[b'/', drive, b':', ..] if cfg!(windows) => {
            Some(format!("{}{}", char::from(drive.to_ascii_lowercase()), &path[2..]))
        }
        _ => Some(path.into_owned()),
    }
}

/// The URI of an absolute path.
pub fn from_path(path: &str) -> String {
    let start = match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    };
    format!("{start}{}", utf8_percent_encode(path, ESCAPED))
}

/// A path of the operating system, spelled as [`to_path`] would.
pub fn normalise(path: &std::path::Path) -> Option<String> {
    to_path(&from_path(&path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/")))
}
