//! A managed etcd's CA, and the certificates of its members and clients.

use jiff::Timestamp;
use rcgen::ExtendedKeyUsagePurpose::{ClientAuth, ServerAuth};
use rcgen::{BasicConstraints, CertificateParams, DnType, Error, IsCa, Issuer, KeyPair, KeyUsagePurpose};

/// As for kubeadm's own CAs.
const YEARS: i32 = 10;

/// In PEM.
pub struct Pair {
    pub certificate: String,
    pub key: String,
}

fn params(name: &str, hosts: &[&str], now: Timestamp) -> Result<CertificateParams, Error> {
    let mut params = CertificateParams::new(Vec::from_iter(hosts.iter().map(ToString::to_string)))?;
    params.distinguished_name.push(DnType::CommonName, name);
    let today = jiff::tz::Offset::UTC.to_datetime(now);
    let start_of_month = |years| rcgen::date_time_ymd(i32::from(today.year()) + years, today.month().unsigned_abs(), 1);
    // A new machine's clock may be behind.
    (params.not_before, params.not_after) = (start_of_month(-1), start_of_month(YEARS));
    Ok(params)
}

fn authority_params(now: Timestamp) -> Result<CertificateParams, Error> {
    let mut params = params("etcd-ca", &[], now)?;
    (params.is_ca, params.key_usages) =
        (IsCa::Ca(BasicConstraints::Constrained(0)), vec![KeyUsagePurpose::KeyCertSign]);
    Ok(params)
}

pub fn authority(now: Timestamp) -> Result<Pair, Error> {
    let key = KeyPair::generate()?;
    Ok(Pair { certificate: authority_params(now)?.self_signed(&key)?.pem(), key: key.serialize_pem() })
}

/// With `hosts` it is a member's, which is a client of its peers too.
pub fn issue(authority: &Pair, name: &str, hosts: &[&str], now: Timestamp) -> Result<Pair, Error> {
    let issuer = Issuer::new(authority_params(now)?, KeyPair::from_pem(&authority.key)?);
    let (key, mut params) = (KeyPair::generate()?, params(name, hosts, now)?);
    params.extended_key_usages = if hosts.is_empty() { vec![ClientAuth] } else { vec![ClientAuth, ServerAuth] };
    Ok(Pair { certificate: params.signed_by(&key, &issuer)?.pem(), key: key.serialize_pem() })
}
