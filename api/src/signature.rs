//! Image signatures: ECDSA with SHA-256 over the image's id, in DER and base64.

use base64::prelude::*;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_ASN1, ECDSA_P384_SHA256_ASN1, EcdsaVerificationAlgorithm};
use ring::{agreement, signature};
use spki::{Document, ObjectIdentifier, SubjectPublicKeyInfoRef};

/// The image property that holds the signature.
pub const PROPERTY: &str = "digest";

const EC_PUBLIC_KEY: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");
const P256: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.3.1.7");
const P384: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.132.0.34");

#[derive(Debug)]
pub struct SigningKey {
    algorithm: &'static EcdsaVerificationAlgorithm,
    point: Vec<u8>,
}

impl SigningKey {
    /// The error never quotes the text, which may be a private key pasted by mistake.
    pub fn parse(pem: &str) -> Result<Self, &'static str> {
        let (label, document) = Document::from_pem(pem.trim()).map_err(|_| "is not a PEM block")?;
        if label != "PUBLIC KEY" {
            return Err("is not a PUBLIC KEY block");
        }
        let info: SubjectPublicKeyInfoRef = document.decode_msg().map_err(|_| "holds no public key")?;
        let (algorithm, curve) = match info.algorithm.oids() {
            Ok((EC_PUBLIC_KEY, Some(P256))) => (&ECDSA_P256_SHA256_ASN1, &agreement::ECDH_P256),
            Ok((EC_PUBLIC_KEY, Some(P384))) => (&ECDSA_P384_SHA256_ASN1, &agreement::ECDH_P384),
            _ => return Err("is not an ECDSA key on P-256 or P-384"),
        };
        let point = info.subject_public_key.raw_bytes().to_vec();
        // A damaged point would only fail every signature. Key agreement is ring's one way to check it alone.
        agreement::EphemeralPrivateKey::generate(curve, &SystemRandom::new())
            .and_then(|ours| {
                agreement::agree_ephemeral(ours, &agreement::UnparsedPublicKey::new(curve, &point), |_| ())
            })
            .map_err(|_| "is not an uncompressed point on its curve")?;
        Ok(Self { algorithm, point })
    }

    pub fn has_signed(&self, image_id: &str, signature: Option<&str>) -> bool {
        let key = signature::UnparsedPublicKey::new(self.algorithm, &self.point);
        let signature = signature.and_then(|text| BASE64_STANDARD.decode(text.trim()).ok());
        signature.is_some_and(|signature| key.verify(image_id.as_bytes(), &signature).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use rcgen::{KeyPair, SigningKey as _};

    use super::*;

    #[test]
    fn only_the_key_s_signature_over_the_id_counts() {
        let (pair, other) = (
            KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap(),
            KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap(),
        );
        let key = SigningKey::parse(&pair.public_key_pem().replace('\n', "\r\n")).unwrap();
        let signed = |pair: &KeyPair| BASE64_STANDARD.encode(pair.sign(b"id").unwrap());
        assert!(key.has_signed("id", Some(&signed(&pair))));
        for (id, signature) in
            [("other", Some(signed(&pair))), ("id", Some(signed(&other))), ("id", Some("?".into())), ("id", None)]
        {
            assert!(!key.has_signed(id, signature.as_deref()));
        }
    }

    #[test]
    fn a_malformed_key_is_an_error() {
        let pair = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let mut damaged = Document::from_pem(&pair.public_key_pem()).unwrap().1.into_vec();
        damaged[40] ^= 1;
        let damaged = Document::try_from(damaged).unwrap().to_pem("PUBLIC KEY", Default::default()).unwrap();
        for (text, cause) in [
            ("key".into(), "is not a PEM block"),
            (pair.serialize_pem(), "is not a PUBLIC KEY block"),
            (
                KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap().public_key_pem(),
                "is not an ECDSA key on P-256 or P-384",
            ),
            (damaged, "is not an uncompressed point on its curve"),
        ] {
            assert_eq!(SigningKey::parse(&text).unwrap_err(), cause);
        }
        SigningKey::parse(&KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384).unwrap().public_key_pem()).unwrap();
    }
}
