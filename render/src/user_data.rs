//! Bootstrap data in the form that Nova takes.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;

/// Nova's limit, after base64.
pub const LIMIT: usize = 65_535;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the user data is {size} bytes {form}, and Nova takes at most {LIMIT}")]
pub struct TooLarge {
    size: usize,
    form: &'static str,
}

/// Encodes `data`, and compresses it if that is both needed and understood: cloud-init unpacks gzip, Ignition does not.
pub fn encode(data: &[u8], format: Option<&str>) -> Result<String, TooLarge> {
    let within_limit = |bytes: &[u8], form| {
        let text = STANDARD.encode(bytes);
        if text.len() <= LIMIT { Ok(text) } else { Err(TooLarge { size: text.len(), form }) }
    };
    within_limit(data, "in base64").or_else(|too_large| match (format, gzip(data)) {
        (None | Some("" | "cloud-config"), Ok(packed)) => within_limit(&packed, "after gzip and base64"),
        _ => Err(too_large),
    })
}

fn gzip(data: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(data)?;
    encoder.finish()
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    const FITS: usize = LIMIT / 4 * 3;

    #[test]
    fn data_that_fits_is_sent_as_it_is() {
        let data = vec![b'a'; FITS];
        assert_eq!(STANDARD.decode(encode(&data, None).unwrap()).unwrap(), data);
    }

    #[test]
    fn large_cloud_config_is_compressed() {
        let data = vec![b'a'; FITS + 1];
        let packed = STANDARD.decode(encode(&data, Some("cloud-config")).unwrap()).unwrap();
        let mut unpacked = Vec::new();
        flate2::read::GzDecoder::new(&packed[..]).read_to_end(&mut unpacked).unwrap();
        assert_eq!(unpacked, data);
    }

    #[test]
    fn what_cannot_fit_is_refused_with_its_size() {
        let error = encode(&vec![b'a'; FITS + 1], Some("ignition")).unwrap_err();
        assert_eq!(error.to_string(), "the user data is 65536 bytes in base64, and Nova takes at most 65535");
        let mut noise = vec![0; LIMIT];
        fastrand::Rng::with_seed(1).fill(&mut noise);
        assert_eq!(encode(&noise, None).unwrap_err().form, "after gzip and base64");
    }
}
