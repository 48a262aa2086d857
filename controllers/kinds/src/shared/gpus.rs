//! The GPUs of a flavor, from its extra specs.

use std::collections::BTreeMap;

/// Nova does not say what a PCI alias is, so a GPU is known by a word in the alias.
const GPU_WORDS: [(&str, &[&str]); 2] = [
    ("amd.com/gpu", &["amd", "radeon", "instinct", "mi100", "mi210", "mi250", "mi300", "mi300x"]),
    (
        "nvidia.com/gpu",
        &[
            "gpu", "vgpu", "pgpu", "nvidia", "tesla", "quadro", "geforce", "rtx", "p100", "v100", "t4", "a2", "a10",
            "a16", "a30", "a40", "a100", "l4", "l40", "l40s", "h100", "h200", "b200",
        ],
    ),
];

/// From `pci_passthrough:alias=NAME:COUNT,...` and `resources:NAME=COUNT`.
pub fn gpus(extra: &BTreeMap<String, String>) -> BTreeMap<&'static str, u64> {
    let aliases = extra.get("pci_passthrough:alias").into_iter().flat_map(|list| list.split(','));
    let resources = extra.iter().filter(|(key, _)| key.starts_with("resources"));
    let devices = aliases
        .filter_map(|alias| alias.rsplit_once(':'))
        .chain(resources.filter_map(|(key, count)| Some((key.split_once(':')?.1, count.as_str()))));
    let mut found = BTreeMap::<_, u64>::new();
    for (name, count) in devices {
        let name = name.to_lowercase();
        let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
        // A card's sound function and a vGPU's display heads are requested beside it.
        let is_extra = words.iter().any(|word| ["audio", "head"].contains(word));
        if let Some((resource, _)) =
            GPU_WORDS.iter().find(|(_, known)| !is_extra && words.iter().any(|word| known.contains(word)))
        {
            let total = found.entry(*resource).or_default();
            *total = total.saturating_add(count.trim().parse().unwrap_or(0));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gpus_are_counted_and_other_devices_are_not() {
        let count = |key: &str, value: &str| gpus(&[(key.into(), value.into())].into()).into_iter().collect::<Vec<_>>();
        assert_eq!(count("pci_passthrough:alias", "A100-80G:2, connectx6:1,gpu-audio:2"), [("nvidia.com/gpu", 2)]);
        assert_eq!(count("pci_passthrough:alias", "amd_gpu:1"), [("amd.com/gpu", 1)]);
        assert_eq!(count("resources1:VGPU", "1"), [("nvidia.com/gpu", 1)]);
        assert_eq!(count("resources:PCPU", "4"), []);
    }
}
