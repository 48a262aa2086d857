//! The stored form of a file: gzip inside age, so that `age -d | gunzip` opens it. All of it streams.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Write};

use capo_api::digest::hex;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use futures::TryStreamExt;
use ring::digest::{Context, SHA256};
use tokio_util::io::{StreamReader, SyncIoBridge};

use crate::error::{Error, Result};
use crate::key::{OneFile, Opener, Unwrapper};

const HASH_SIZE: usize = 32;

/// `fill` writes the plain bytes.
pub(crate) fn seal<W: Write, T>(
    recipient: &str,
    output: W,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<(T, W)> {
    let recipient: age::pq::Recipient = recipient.parse().map_err(Error::lasting)?;
    let encryptor = age::Encryptor::with_recipients([&recipient as _].into_iter()).map_err(Error::lasting)?;
    let mut plain = GzEncoder::new(encryptor.wrap_output(output).map_err(Error::transient)?, Compression::fast());
    let made = fill(&mut plain)?;
    Ok((made, plain.finish().and_then(age::stream::StreamWriter::finish).map_err(Error::transient)?))
}

fn damaged(error: io::Error) -> Error {
    match error.downcast::<Error>() {
        Ok(ours) => ours,
        Err(_) => Error::lasting("the backup is truncated or has been altered"),
    }
}

/// Returns the file's own key.
pub(crate) fn unseal(opener: &Opener, input: impl Read, output: &mut dyn Write) -> Result<OneFile> {
    let unwrapper = Unwrapper(opener, Cell::default());
    let opened =
        age::Decryptor::new_buffered(BufReader::new(input)).and_then(|it| it.decrypt([&unwrapper as _].into_iter()));
    let mut sealed = opened.map_err(|error| match error {
        age::DecryptError::NoMatchingKeys => Error::lasting("the backup was encrypted for another key"),
        age::DecryptError::Io(error) => damaged(error),
        _ => damaged(io::ErrorKind::InvalidData.into()),
    })?;
    io::copy(&mut GzDecoder::new(&mut sealed), output).map_err(damaged)?;
    // Only its last chunk proves that it is whole.
    io::copy(&mut sealed, &mut io::sink()).map_err(damaged)?;
    Ok(unwrapper.1.get())
}

/// Passes a snapshot on, and checks it against the SHA-256 that etcd puts at its end.
pub(crate) struct Checked<W> {
    output: W,
    hash: Context,
    tail: Vec<u8>,
    size: u64,
}

/// What a whole snapshot is known by.
#[derive(Debug, PartialEq)]
pub struct Summary {
    pub size: u64,
    pub sha256: String,
}

impl<W: Write> Checked<W> {
    pub fn new(output: W) -> Self {
        Self { output, hash: Context::new(&SHA256), tail: Vec::new(), size: 0 }
    }

    pub fn finish(mut self) -> Result<Summary> {
        self.output.flush().map_err(Error::lasting)?;
        match self.hash.finish().as_ref() == self.tail && self.size > HASH_SIZE as u64 {
            true => Ok(Summary { size: self.size, sha256: hex(&self.tail) }),
            false => Err(Error::lasting("the snapshot does not match etcd's own checksum")),
        }
    }
}

impl<W: Write> Write for Checked<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.output.write_all(bytes);
        written.map_err(|error| io::Error::other(Error::lasting(format!("cannot write the snapshot: {error}"))))?;
        self.tail.extend_from_slice(bytes);
        let body = self.tail.len().saturating_sub(HASH_SIZE);
        self.hash.update(&self.tail[..body]);
        self.tail.drain(..body);
        self.size += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}

/// Runs `read` on a thread of its own, since age and gzip block.
pub(crate) async fn with_body<T: Send + 'static>(
    response: reqwest::Response,
    read: impl FnOnce(&mut dyn Read) -> Result<T> + Send + 'static,
) -> Result<T> {
    let chunks =
        response.bytes_stream().map_err(|error| io::Error::other(Error::unanswered("read to the end", &error)));
    let mut input = SyncIoBridge::new(StreamReader::new(chunks));
    tokio::task::spawn_blocking(move || read(&mut input)).await.map_err(Error::transient)?
}

/// Decrypts and checks a stored snapshot. What `output` gets counts only if this succeeds.
pub async fn open(
    response: reqwest::Response,
    opener: Opener,
    output: impl Write + Send + 'static,
) -> Result<(Summary, OneFile)> {
    with_body(response, move |input| {
        let mut checked = Checked::new(output);
        let key = unseal(&opener, input, &mut checked)?;
        Ok((checked.finish()?, key))
    })
    .await
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::key::Key;

    fn opened(opener: &Opener, sealed: &[u8]) -> Result<(Summary, OneFile)> {
        let mut checked = Checked::new(io::sink());
        let key = unseal(opener, sealed, &mut checked)?;
        Ok((checked.finish()?, key))
    }

    #[test]
    fn any_cut_or_changed_byte_and_another_key_are_noticed() {
        let (key, mut random) = (Key::generate(), fastrand::Rng::with_seed(19));
        let body: Vec<u8> = (0..150_000).map(|_| random.u8(..)).collect();
        let whole = [&body, ring::digest::digest(&SHA256, &body).as_ref()].concat();
        let sealed = |plain: &[u8]| {
            seal(&key.recipient(), Vec::new(), |it| it.write_all(plain).map_err(Error::lasting)).unwrap().1
        };
        let (good, opener) = (sealed(&whole), Opener::Any(key.to_text().replace('\n', "\r\n").parse().unwrap()));
        let (summary, own) = opened(&opener, &good).unwrap();
        assert_eq!((summary.size, opened(&Opener::One(own), &good).unwrap().0), (150_032, summary));
        assert!(opened(&Opener::One(own), &sealed(&whole)).is_err());
        assert!(opened(&Opener::Any(Key::generate()), &good).unwrap_err().message.contains("another key"));
        assert!(opened(&opener, &sealed(&whole[1..])).unwrap_err().message.contains("checksum"));
        for place in (0..20).map(|_| random.usize(2000..good.len())).chain([0, good.len() - 1]) {
            let mut changed = good.clone();
            changed[place] ^= 1;
            for bad in [&changed, &good[..place]] {
                assert!(opened(&opener, bad).unwrap_err().message.contains("truncated or has been altered"), "{place}");
            }
        }
    }
}
