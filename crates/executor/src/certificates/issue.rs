//! Making the installation's CA and its serving certificate.

use std::{
    net::IpAddr,
    time::{Duration, SystemTime},
};

use jiff::Timestamp;
use rcgen::{
    BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, KeyUsagePurpose,
};
use tranche_resources::names::{EXECUTOR, SCHEDULER, STATUS};
use x509_parser::{extensions::GeneralName, pem::parse_x509_pem};

pub(super) const AUTHORITY_LIFETIME: Duration = Duration::from_secs(10 * 365 * 24 * 3600);
/// For machines whose clocks are behind.
const BACKDATING: Duration = Duration::from_secs(300);

/// A certificate and its key, as PEM.
pub(super) struct Pair {
    pub(super) certificate: String,
    pub(super) key: String,
}

impl Pair {
    /// The time until a third of `lifetime` is left. `None` if that has come, or the pair cannot be read.
    pub(super) fn good_for(&self, lifetime: Duration) -> Option<Duration> {
        KeyPair::from_pem(&self.key).ok()?;
        let (_, pem) = parse_x509_pem(self.certificate.as_bytes()).ok()?;
        let expiry = Timestamp::from_second(pem.parse_x509().ok()?.validity().not_after.timestamp()).ok()?;
        Duration::try_from(Timestamp::now().duration_until(expiry)).ok()?.checked_sub(lifetime / 3)
    }

    pub(super) fn has_names(&self, wanted: &[String]) -> bool {
        let Ok((_, pem)) = parse_x509_pem(self.certificate.as_bytes()) else { return false };
        let Ok(certificate) = pem.parse_x509() else { return false };
        let names = certificate.subject_alternative_name().ok().flatten();
        let has = |name: GeneralName| names.as_ref().is_some_and(|names| names.value.general_names.contains(&name));
        wanted.iter().all(|name| match name.parse() {
            Ok(IpAddr::V4(address)) => has(GeneralName::IPAddress(&address.octets())),
            Ok(IpAddr::V6(address)) => has(GeneralName::IPAddress(&address.octets())),
            Err(_) => has(GeneralName::DNSName(name)),
        })
    }
}

fn params(name: &str, hosts: Vec<String>, lifetime: Duration) -> Result<CertificateParams, rcgen::Error> {
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name.push(DnType::CommonName, name);
    (params.not_before, params.not_after) =
        ((SystemTime::now() - BACKDATING).into(), (SystemTime::now() + lifetime).into());
    Ok(params)
}

fn authority_params() -> Result<CertificateParams, rcgen::Error> {
    let mut params = params("Tranche CA", Vec::new(), AUTHORITY_LIFETIME)?;
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
    Ok(params)
}

/// A new CA. Its bundle also has the one before, so that what that signed goes on working.
pub(super) fn authority(earlier: &str) -> Result<Pair, rcgen::Error> {
    let key = KeyPair::generate()?;
    let kept = earlier.split_inclusive("-----END CERTIFICATE-----\n").next().unwrap_or_default();
    Ok(Pair { certificate: authority_params()?.self_signed(&key)?.pem() + kept, key: key.serialize_pem() })
}

/// One certificate for all three services. The loopback names are for `kubectl port-forward`.
pub(super) fn serving(
    authority: &Pair,
    namespace: &str,
    extra_names: &[String],
    lifetime: Duration,
) -> Result<Pair, rcgen::Error> {
    let names = [SCHEDULER, EXECUTOR, STATUS]
        .into_iter()
        .flat_map(|service| ["", ".svc", ".svc.cluster.local"].map(|domain| format!("{service}.{namespace}{domain}")));
    let names = names.chain(["localhost", "127.0.0.1"].map(String::from)).chain(extra_names.iter().cloned());
    let mut params = params("Tranche", names.collect(), lifetime)?;
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    params.use_authority_key_identifier_extension = true;
    let (key, issuer) = (KeyPair::generate()?, Issuer::new(authority_params()?, KeyPair::from_pem(&authority.key)?));
    Ok(Pair { certificate: params.signed_by(&key, &issuer)?.pem(), key: key.serialize_pem() })
}

#[test]
fn a_certificate_has_the_names_that_it_was_issued_for() {
    let names = ["tranche.eu-1.example", "192.0.2.7", "2001:db8::7"].map(String::from);
    let issue = |names| serving(&authority("").unwrap(), "system", names, Duration::from_secs(60)).unwrap();
    assert!(issue(&names).has_names(&names));
    assert!(names.chunks(1).all(|name| !issue(&[]).has_names(name)));
}
