use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use secrecy::ExposeSecret;
use serde_json::Value;

use super::*;

const USER: &str = "username: u, password: hunter2, user_domain_name: D, project_id: p";

fn entry(auth: &str, rest: &str) -> String {
    format!("clouds:\n  c:\n    auth: {{auth_url: 'https://k.test', {auth}}}\n    {rest}\n")
}

fn parse(yaml: impl AsRef<[u8]>) -> Result<Credentials, ConfigError> {
    Credentials::parse(yaml.as_ref(), "c", None, b"")
}

fn login(yaml: impl AsRef<[u8]>) -> Value {
    serde_json::from_str::<Value>(parse(yaml).unwrap().login.expose_secret()).unwrap()["auth"].take()
}

#[test]
fn a_project_id_needs_no_project_domain() {
    let user = json!({"name": "u", "domain": {"name": "D"}, "password": "hunter2"});
    let expected =
        json!({"identity": {"methods": ["password"], "password": {"user": user}}, "scope": {"project": {"id": "p"}}});
    assert_eq!(login(entry(&format!("{USER}, project_name: n"), "")), expected);
    assert_eq!(login(entry(USER, "auth_type: v3password")), expected);
}

#[test]
fn specific_domains_and_ids_win() {
    let auth = "username: u, password: x, project_name: n, domain_name: G, user_domain_name: D, user_domain_id: d";
    let login = login(entry(auth, ""));
    assert_eq!(login["identity"]["password"]["user"]["domain"], json!({"id": "d"}));
    assert_eq!(login["scope"]["project"], json!({"name": "n", "domain": {"name": "G"}}));
}

#[test]
fn application_credentials_send_no_scope() {
    let by_id = "application_credential_id: i, application_credential_secret: s, project_id: p";
    let identity = json!({"methods": ["application_credential"], "application_credential": {"id": "i", "secret": "s"}});
    assert_eq!(login(entry(by_id, "auth_type: v3applicationcredential")), json!({"identity": identity}));
    assert_eq!(login(entry(by_id, "identity_api_version: 3")), json!({"identity": identity}));
    let by_name = "application_credential_name: n, application_credential_secret: s, username: u, user_domain_name: D";
    assert_eq!(login(entry(by_name, ""))["identity"]["application_credential"]["user"]["name"], "u");
}

#[test]
fn values_that_look_like_numbers_stay_as_typed() {
    for text in ["007", "1e5", "0x1F", "12345678901234567890123456789012", "1.10", "true", "no", "2024-01-01"] {
        let login = login(entry(&format!("user_id: u, password: {text}, project_id: {text}"), ""));
        assert_eq!(login["identity"]["password"]["user"]["password"], text);
        assert_eq!(login["scope"]["project"]["id"], text);
    }
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let clean = entry(USER, "region_name: R");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect();
    let anchors = format!(
        "base: &b\n  auth: &a {{{USER}}}\n  region_name: R\nclouds:\n  empty:\n  c:\n    <<: *b\n    auth:\n      <<: *a\n      auth_url: https://k.test\n"
    );
    for variant in [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "  \n").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        format!("---\n# note\n---\n{clean}---\n").into_bytes(),
        clean.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        anchors.into_bytes(),
    ] {
        assert_eq!(parse(&variant).unwrap().fingerprint(), parse(&clean).unwrap().fingerprint());
    }
}

#[test]
fn auth_urls_become_the_v3_root() {
    for (url, root) in [
        ("https://k.test/", "https://k.test/v3"),
        ("https://k.test:5000/v3/", "https://k.test:5000/v3"),
        ("https://k.test/identity", "https://k.test/identity/v3"),
        ("k.test:5000/v3", "https://k.test:5000/v3"),
        ("https://{region_name}.k.test", "https://fra1.k.test/v3"),
    ] {
        let yaml = entry(USER, "region_name: Fra1").replace("https://k.test", url);
        assert_eq!(parse(yaml).unwrap().auth_url.as_str(), root);
    }
}

#[test]
fn a_region_is_chosen_by_the_reference_then_the_file() {
    let several = entry(USER, "regions: [A, {name: B, values: {x: y}}]");
    assert_eq!(Credentials::parse(several.as_bytes(), "c", Some("B"), b"").unwrap().region.unwrap(), "B");
    assert_eq!(parse(entry(USER, "regions: [{name: B}]")).unwrap().region.unwrap(), "B");
    assert!(parse(several).unwrap_err().0.contains(r#"regions: choose one of ["A", "B"]"#));
}

#[test]
fn endpoint_type_is_binding_and_interface_is_a_preference() {
    let interface = |rest| parse(entry(USER, rest)).unwrap().interface;
    assert_eq!(interface("endpoint_type: internalURL"), Interface { name: "internal", or_public: false });
    assert_eq!(interface("interface: Internal"), Interface { name: "internal", or_public: true });
    assert_eq!(interface(""), Interface { name: "public", or_public: false });
}

#[test]
fn paths_are_not_followed_and_a_blank_ca_means_the_system() {
    let yaml = entry(USER, "cacert: /no/such/file");
    assert_eq!(Credentials::parse(yaml.as_bytes(), "c", None, b"\n").unwrap().trust, Trust::System);
    assert_eq!(parse(entry(USER, "verify: False")).unwrap().trust, Trust::Anyone);
    assert!(Credentials::parse(yaml.as_bytes(), "c", None, b"junk").unwrap_err().0.contains("no PEM certificate"));
}

#[test]
fn bad_files_name_the_cause_and_no_secret() {
    for (yaml, cause) in [
        (String::new(), "has no top-level key `clouds`"),
        ("clouds:\n  other: {}\n".into(), r#"has no entry clouds.c; it has ["other"]"#),
        ("clouds:\n  c:\n    auth:\n      password: *hunter2\n".into(), "is not valid YAML at line 4"),
        ("clouds:\n  c:\n    auth: hunter2\n".into(), "has a value of the wrong type at line 3"),
        ("clouds:\n  c:\n    profile: ovh\n".into(), "auth_url: is missing; vendor profiles"),
        (entry("username: u, user_domain_name: D, project_id: p", ""), "clouds.c.auth.password: is missing"),
        (entry("username: u, password: hunter2, project_id: p", ""), "auth.user_domain_name: is missing"),
        (entry("user_id: u, password: hunter2", ""), "auth.project_id: is missing"),
        (entry("token: hunter2", ""), "auth.token: a controller cannot renew"),
        (entry(USER, "auth_type: v3multifactor"), "auth_type: a controller cannot renew"),
        (entry(USER, "auth_type: v3oidcpassword"), "auth_type: only password and"),
        (entry(USER, "interface: private"), "interface: must be public"),
        (entry(USER, "").replace("k.test", "k.test/v2.0"), "Identity v2 is not supported"),
        (entry(USER, "").replace("https://k.test", "file:///etc"), "auth_url: is not an http or https URL"),
        (entry(USER, "").replace("k.test", "u:hunter2@k.test"), "auth_url: must not hold a user"),
        (format!("{0}---\n{0}", entry(USER, "")), "holds several YAML documents"),
        (entry(USER, &"#".repeat(SIZE_LIMIT)), "the limit is 262144 bytes"),
    ] {
        let message = parse(yaml).unwrap_err().0;
        assert!(message.contains(cause) && !message.contains("hunter2"), "{message:?} should say {cause:?}");
    }
    assert!(!format!("{:?}", parse(entry(USER, ""))).contains("hunter2"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_password_arrives_unchanged(password in "\\PC{1,30}") {
        let login = login(entry(&format!("user_id: u, project_id: p, password: {}", json!(password)), ""));
        prop_assert_eq!(&login["identity"]["password"]["user"]["password"], &json!(password));
    }

    #[test]
    fn damage_never_shows_the_password(at in 0..120usize, byte: u8) {
        let mut yaml = entry(USER, "").into_bytes();
        yaml.insert(at.min(yaml.len()), byte);
        let shown = format!("{:?}", parse(yaml));
        prop_assert!(!shown.contains("hunter2"));
    }
}
