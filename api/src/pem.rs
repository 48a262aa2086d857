//! Certificates as users give them.

use x509_parser::pem::Pem;

/// The certificates in `text`, without whatever stands around them. A key among them is refused: it would be published.
pub fn certificates(text: &str) -> Result<String, &'static str> {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().map(str::trim).collect();
    let mut all = String::new();
    for block in Pem::iter_from_buffer(lines.join("\n").as_bytes()) {
        let block = block.map_err(|_| "is not valid PEM")?;
        if block.label != "CERTIFICATE" || block.parse_x509().is_err() {
            return Err("has a PEM block that is no certificate");
        }
        all += &spki::der::pem::encode_string("CERTIFICATE", spki::der::pem::LineEnding::LF, &block.contents)
            .map_err(|_| "is not valid PEM")?;
    }
    if all.is_empty() { Err("has no certificate in PEM") } else { Ok(all) }
}
