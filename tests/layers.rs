//! Holds the layout to the rules that the compiler does not check. See docs/development/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const CRATES: [&str; 11] = [
    "api",
    "backup",
    "cli",
    "cloud",
    "controllers",
    "controllers/kinds",
    "controllers/resources",
    "controllers/runtime",
    "e2e/testkit",
    "etcd",
    "render",
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs") => vec![path.into()],
        Err(_) => vec![],
    }
}

/// A file without its comments and its tests.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn root(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name).join("src")
}

/// For each top-level module of a crate, the others that it names.
fn imports(name: &str) -> BTreeMap<String, BTreeSet<String>> {
    let path = Regex::new(r"\bcrate::(?:(\w+)|\{([^;]*)\};)").unwrap();
    let mut imports = BTreeMap::<String, BTreeSet<String>>::new();
    for entry in fs::read_dir(root(name)).unwrap() {
        let entry = entry.unwrap().path();
        let module = entry.file_stem().unwrap().to_str().unwrap().to_owned();
        let named = imports.entry(module.clone()).or_default();
        for text in sources(&entry).iter().map(|file| code(file)) {
            for found in path.captures_iter(&text) {
                let list = found.get(1).or(found.get(2)).unwrap().as_str();
                named.extend(list.split(',').map(|item| item.split("::").next().unwrap().trim().to_owned()));
            }
        }
        named.remove(&module);
    }
    imports.remove("lib");
    let modules: BTreeSet<String> = imports.keys().cloned().collect();
    imports.values_mut().for_each(|named| named.retain(|it| modules.contains(it)));
    imports
}

#[test]
fn no_crate_has_a_cycle_among_its_modules() {
    for name in CRATES {
        let mut left = imports(name);
        assert!(left.values().any(|named| !named.is_empty()), "no import was found in {name}");
        while let Some(leaf) = left.iter().find(|(_, named)| named.is_empty()).map(|(module, _)| module.clone()) {
            left.remove(&leaf);
            left.values_mut().for_each(|named| named.retain(|it| *it != leaf));
        }
        assert!(left.is_empty(), "{name} has a cycle among {left:#?}");
    }
}

#[test]
fn no_kind_imports_another() {
    for (module, named) in imports("controllers/kinds") {
        assert!(named.iter().all(|it| it == "shared"), "{module} imports {named:?}");
    }
}

#[test]
fn the_runtime_and_the_resources_name_no_kind() {
    let crds = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("config/crd")).unwrap();
    let texts: String = crds.map(|crd| fs::read_to_string(crd.unwrap().path()).unwrap()).collect();
    let declared = Regex::new(r"(?m)^    kind: (OpenStack\w+)$").unwrap();
    let kinds: Vec<&str> = declared.captures_iter(&texts).map(|found| found.get(1).unwrap().as_str()).collect();
    assert!(kinds.contains(&"OpenStackMachine"));
    let named = Regex::new(&format!(r"\b({})\b", kinds.join("|"))).unwrap();
    for file in ["controllers/runtime", "controllers/resources"].iter().flat_map(|name| sources(&root(name))) {
        assert_eq!(named.find(&code(&file)).map(|it| it.as_str().to_owned()), None, "in {}", file.display());
    }
}
