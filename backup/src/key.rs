//! A cluster's age key. Machines get only its public half, and for a restore the key of that one file.

use std::cell::Cell;
use std::str::FromStr;

use age::secrecy::ExposeSecret;
use age::{DecryptError, pq};
use age_core::format::{FileKey, Stanza};

use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Key(pq::Identity);

/// What age encrypts one file with.
pub type OneFile = [u8; 16];

#[derive(Clone)]
pub enum Opener {
    Any(Key),
    One(OneFile),
}

impl Key {
    pub fn generate() -> Self {
        Self(pq::Identity::generate())
    }

    /// A line that `age` takes as an identity.
    pub fn to_text(&self) -> String {
        format!("{}\n", self.0.to_string().expose_secret())
    }

    pub fn recipient(&self) -> String {
        self.0.to_public().to_string()
    }

    /// For what only its holder may write. Anyone who has the public half can encrypt.
    pub(crate) fn signer(&self) -> ring::hmac::Key {
        ring::hmac::Key::new(ring::hmac::HMAC_SHA256, self.0.to_string().expose_secret().as_bytes())
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        match lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect::<Vec<_>>()[..] {
            [line] if line.starts_with("age1") => {
                Err(Error::lasting("is the public half of an age key; give the secret one"))
            }
            [line] => line.parse().map(Self).map_err(|_| {
                Error::lasting("is not a key from `age-keygen -pq`, which starts with AGE-SECRET-KEY-PQ-1")
            }),
            _ => Err(Error::lasting("must have one age key, on a line of its own")),
        }
    }
}

/// Keeps the file's key once it has it.
pub(crate) struct Unwrapper<'a>(pub &'a Opener, pub Cell<OneFile>);

impl age::Identity for Unwrapper<'_> {
    fn unwrap_stanza(&self, stanza: &Stanza) -> Option<Result<FileKey, DecryptError>> {
        let found = match self.0 {
            Opener::Any(key) => key.0.unwrap_stanza(stanza)?,
            Opener::One(bytes) => Ok(FileKey::new(Box::new(*bytes))),
        };
        Some(found.inspect(|key| self.1.set(*key.expose_secret())))
    }
}
