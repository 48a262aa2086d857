//! Bootstrap data in the form that Nova takes.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;

/// Nova's limit, after base64.
pub const LIMIT: usize = 65_535;

pub(crate) const INIT: &str = "kubeadm init --config /run/kubeadm/kubeadm.yaml";

/// `None` unless the data starts a new cluster by cloud-init. `command` ends up between single quotes.
pub(crate) fn replace_init(data: &str, command: &str) -> Option<String> {
    (data.contains("#cloud-config") && data.contains(INIT)).then(|| data.replacen(INIT, command, 1))
}

/// Data whose `kubeadm init` starts once the endpoint takes connections. `None` if it cannot be made to wait.
pub fn with_wait(data: &str, host: &str, port: i32) -> Option<String> {
    let is_plain = host.chars().all(|it| it.is_ascii_alphanumeric() || ".:-".contains(it));
    // Without the tools to ask, it leaves the matter to kubeadm.
    let wait = format!(r#"until timeout 5 bash -c "</dev/tcp/{host}/{port}" 2>/dev/null || test $? = 127"#);
    replace_init(data, &format!("{wait}; do sleep 1; done && {INIT}")).filter(|_| is_plain)
}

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
    fn kubeadm_starts_when_the_endpoint_takes_a_connection() {
        let data = format!("#cloud-config\nruncmd:\n  - '{INIT}  && echo success'\n");
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let waiting = with_wait(&data, "127.0.0.1", listener.local_addr().unwrap().port().into()).unwrap();
        let config: serde_json::Value = serde_saphyr::from_str(&waiting).unwrap();
        let run = || {
            let script = format!(
                "sleep() {{ echo waits; exit; }}; kubeadm() {{ :; }}; {}",
                config["runcmd"][0].as_str().unwrap()
            );
            String::from_utf8(std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout).unwrap()
        };
        assert_eq!(run(), "success\n");
        drop(listener);
        assert_eq!(run(), "waits\n");
        assert_eq!(with_wait(&data, "a$(b)", 1), None);
        assert_eq!(with_wait(&format!(r#"{{"ignition": "{INIT}"}}"#), "a", 1), None);
    }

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
