//! Files as people's editors save them.

use std::io::Read;

/// One byte more than `limit` if there is that much, so that the caller can tell.
pub fn read_at_most<R: Read>(input: R, limit: usize) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(limit as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}

/// UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, had_errors) = encoding_rs::UTF_8.decode(bytes);
    (!had_errors).then(|| text.into())
}
