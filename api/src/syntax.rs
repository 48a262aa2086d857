//! The forms that names and addresses must have. None of those can hold a quote, a space, a brace or a line break.

use std::net::IpAddr;

use ipnet::IpNet;

fn has_only(text: &str, more: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || more.contains(c))
}

/// One label of a host name, in lower case.
pub fn is_label(text: &str) -> bool {
    text.len() <= 63
        && has_only(text, "-")
        && !text.contains(char::is_uppercase)
        && !text.starts_with('-')
        && !text.ends_with('-')
}

/// A host name of lower-case labels with no final dot, which is also the form of most Kubernetes names.
pub fn is_object_name(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_label)
}

pub fn is_host(text: &str) -> bool {
    is_object_name(&text.to_ascii_lowercase()) || text.parse::<IpAddr>().is_ok()
}

pub fn is_image_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric()) && has_only(text, "-._/:@")
}

pub fn is_url(text: &str) -> bool {
    text.strip_prefix("https://").or(text.strip_prefix("http://")).is_some_and(|rest| has_only(rest, "-._/:[]~%"))
}

/// Whether cloud-init's templating and YAML leave it as it is, inside a quoted value.
pub fn is_inert(text: &str) -> bool {
    !text.contains(char::is_control) && !["{{", "{%", "{#"].iter().any(|mark| text.contains(mark))
}

pub fn is_feature_gate(text: &str) -> bool {
    has_only(text, "")
}

pub fn is_path(text: &str) -> bool {
    text.starts_with('/') && !text.ends_with('/') && has_only(text, "-._/+@=")
}

pub fn is_owner(text: &str) -> bool {
    text.split_once(':').is_some_and(|(user, group)| {
        // YAML reads digits around a colon as one number.
        user.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && has_only(user, "-._")
            && has_only(group, "-._")
    })
}

pub fn is_label_value(text: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    text.is_empty()
        || (text.len() <= 63 && has_only(text, "-._") && text.starts_with(is_edge) && text.ends_with(is_edge))
}

pub fn is_label_key(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_object_name) && !name.is_empty() && is_label_value(name)
}

/// A CIDR, or one address as the range that holds only it.
pub fn prefix(text: &str) -> Option<IpNet> {
    text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from)).ok()
}
