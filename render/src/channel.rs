//! A channel: which versions to run, and the image for each.

use std::collections::BTreeMap;

use capo_api::blueprint::pool::Architecture;
use capo_api::cloud_provider::check_image_tags;
use capo_api::finding::Findings;
use capo_api::reference::ImageReference;
use capo_api::version::{self, Version};
use semver::VersionReq;
use serde::{Deserialize, Deserializer};

/// In both lists the first entry that matches counts.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Channel {
    kubernetes_versions: Vec<Advice>,
    images: Vec<Image>,
    /// As `cloudProvider.imageTags`, which wins.
    pub cloud_provider_tags: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Advice {
    #[serde(deserialize_with = "range")]
    range: VersionReq,
    #[serde(default, deserialize_with = "exact")]
    recommended_version: Option<Version>,
    #[serde(default, deserialize_with = "exact")]
    required_version: Option<Version>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Image {
    #[serde(deserialize_with = "range")]
    kubernetes_version: VersionReq,
    #[serde(default)]
    architecture: Architecture,
    image: ImageReference,
}

/// Comparisons apart by spaces or commas. A version alone means only that one, or only that minor version.
fn range<'de, D: Deserializer<'de>>(input: D) -> Result<VersionReq, D::Error> {
    let text = String::deserialize(input)?;
    let part = |part: &str| {
        let part = part.replacen('v', "", 1);
        if part.starts_with(|c: char| c.is_ascii_digit()) { format!("={part}") } else { part }
    };
    let parts: Vec<String> = text.split([' ', ',']).filter(|part| !part.is_empty()).map(part).collect();
    let refuse = |_| serde::de::Error::custom(format_args!("{text:?} is not a range such as \">=1.33.0 <1.35.0\""));
    VersionReq::parse(&parts.join(",")).map_err(refuse)
}

fn exact<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Version>, D::Error> {
    let text = String::deserialize(input)?;
    let refuse = || serde::de::Error::custom(format_args!("{text:?} is not a version such as v1.34.3"));
    version::parse(&format!("v{}", text.trim_start_matches('v'))).map(Some).ok_or_else(refuse)
}

fn covers(range: &VersionReq, version: &Version) -> bool {
    range.matches(&Version::new(version.major, version.minor, version.patch))
}

impl Channel {
    pub fn parse(text: &str) -> Result<Self, String> {
        let options = serde_saphyr::options! { with_snippet: false };
        let channel: Self = serde_saphyr::from_str_with_options(text.trim_start_matches('\u{feff}'), options)
            .map_err(|error| error.render_with_formatter(&serde_saphyr::UserMessageFormatter))?;
        let mut found = Findings::default();
        check_image_tags(&mut found, "cloudProviderTags", &channel.cloud_provider_tags);
        found.into_result().map(|()| channel).map_err(|found| found.to_string())
    }

    pub fn image(&self, version: &Version, architecture: Architecture) -> Option<&ImageReference> {
        let entry =
            self.images.iter().find(|it| it.architecture == architecture && covers(&it.kubernetes_version, version));
        entry.map(|entry| &entry.image)
    }

    /// The versions of a minor version that it names, the best first: the recommended one, and then the newest.
    pub fn versions_of(&self, minor: u64) -> Vec<Version> {
        let exact = |range: &VersionReq| match &range.comparators[..] {
            [only] if only.op == semver::Op::Exact => Some(Version::new(only.major, only.minor?, only.patch?)),
            _ => None,
        };
        let mut named: Vec<Version> = self.images.iter().filter_map(|it| exact(&it.kubernetes_version)).collect();
        named.sort_by(|a, b| b.cmp(a));
        let advised = self.kubernetes_versions.iter().filter_map(|it| it.recommended_version.clone());
        advised.chain(named).filter(|it| it.minor == minor && self.requires(it).is_none()).collect()
    }

    fn newer(&self, version: &Version, pick: fn(&Advice) -> &Option<Version>) -> Option<&Version> {
        let advice = self.kubernetes_versions.iter().find(|advice| covers(&advice.range, version))?;
        pick(advice).as_ref().filter(|other| version::is_older(version, other))
    }

    /// The recommended version, if `version` is below it.
    pub fn recommends(&self, version: &Version) -> Option<&Version> {
        self.newer(version, |advice| &advice.recommended_version)
    }

    /// The required version, if `version` is below it.
    pub fn requires(&self, version: &Version) -> Option<&Version> {
        self.newer(version, |advice| &advice.required_version)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_entry_that_matches_counts() {
        let text = "\u{feff}kubernetesVersions:\r\n- {range: '>=1.34.0 <1.35.0', recommendedVersion: 1.34.3, requiredVersion: v1.34.1}\r\n\
                    images:\r\n- {kubernetesVersion: v1.34.3, image: {id: exact}}\r\n- {kubernetesVersion: 1.30, image: {id: minor}}\r\n\
                    - {kubernetesVersion: '>=1.30', architecture: arm64, image: {id: arm}}\r\n";
        let (channel, version) = (Channel::parse(text).unwrap(), |text| version::parse(text).unwrap());
        let image =
            |text, architecture| channel.image(&version(text), architecture).and_then(|image| image.id.as_deref());
        assert_eq!(image("v1.34.3+vendor", Architecture::Amd64), Some("exact"));
        assert_eq!(image("v1.34.4", Architecture::Amd64), None);
        assert_eq!(image("v1.30.9", Architecture::Amd64), Some("minor"));
        assert_eq!(image("v1.34.3", Architecture::Arm64), Some("arm"));
        assert_eq!(channel.requires(&version("v1.34.0")), Some(&version("v1.34.1")));
        assert_eq!(
            (channel.requires(&version("v1.34.2")), channel.recommends(&version("v1.34.2"))),
            (None, Some(&version("v1.34.3")))
        );
    }

    #[test]
    fn mistakes_are_named_with_their_place() {
        for (text, words) in
            [("image: []", "unknown field `image`"), ("kubernetesVersions:\n- range: soon", "\"soon\" is not a range")]
        {
            let error = Channel::parse(text).unwrap_err();
            assert!(error.contains(words) && error.contains("line"), "{error}");
        }
    }
}
