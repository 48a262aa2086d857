//! Our CRDs against CAPO's, whose folder `CAPO_FIXTURES` names.

use serde_json::{Value, json};

/// Notes whatever CAPO's schema takes and ours would not.
fn compare(path: &str, theirs: &Value, ours: &Value, problems: &mut Vec<String>) {
    if ours.is_null() {
        return problems.push(format!("{path} is missing"));
    }
    let list_type = |schema: &Value| schema["x-kubernetes-list-type"].as_str().unwrap_or("atomic").to_owned();
    if theirs["type"] != ours["type"] || list_type(theirs) != list_type(ours) {
        problems.push(format!(
            "{path} is {} {}, not {} {}",
            list_type(ours),
            ours["type"],
            list_type(theirs),
            theirs["type"]
        ));
    }
    let all = |schema: &Value, key: &str| schema[key].as_array().cloned().unwrap_or_default();
    if ours.get("enum").is_some() && all(theirs, "enum").iter().any(|value| !all(ours, "enum").contains(value)) {
        problems.push(format!("{path} lacks one of {}", theirs["enum"]));
    }
    for name in all(ours, "required").iter().filter(|name| !all(theirs, "required").contains(name)) {
        problems.push(format!("{path} requires {name}"));
    }
    for (name, field) in theirs["properties"].as_object().into_iter().flatten() {
        compare(&format!("{path}.{name}"), field, &ours["properties"][name], problems);
    }
    for key in ["items", "additionalProperties"].into_iter().filter(|key| theirs.get(key).is_some()) {
        compare(&format!("{path}[]"), &theirs[key], &ours[key], problems);
    }
}

#[test]
fn every_spec_property_of_capo_s_is_ours_with_the_same_type() {
    let Ok(fixtures) = std::env::var("CAPO_FIXTURES") else {
        use std::io::Write;
        // Written directly, because the test runner hides the output of `eprintln!`.
        return writeln!(std::io::stderr(), "SKIPPED: set CAPO_FIXTURES to compare the CRDs with CAPO's").unwrap();
    };
    let (ours, mut problems, mut compared) = (json!(capo_api::crd::all().unwrap()), Vec::new(), 0);
    for file in std::fs::read_dir(format!("{fixtures}/crds")).unwrap() {
        let theirs: Value = serde_saphyr::from_str(&std::fs::read_to_string(file.unwrap().path()).unwrap()).unwrap();
        let kind = theirs["spec"]["names"]["kind"].as_str().unwrap();

        let ours =
            ours.as_array().unwrap().iter().find(|crd| crd["metadata"]["name"] == theirs["metadata"]["name"]).unwrap();
        assert_eq!(
            (&ours["spec"]["scope"], &ours["spec"]["names"]["shortNames"]),
            (&theirs["spec"]["scope"], &theirs["spec"]["names"]["shortNames"])
        );
        for version in theirs["spec"]["versions"].as_array().unwrap() {
            let same =
                ours["spec"]["versions"].as_array().unwrap().iter().find(|it| it["name"] == version["name"]).unwrap();
            assert_eq!(same["storage"], version["storage"]);
            let [theirs, ours] =
                [version, same].map(|version| &version["schema"]["openAPIV3Schema"]["properties"]["spec"]);
            compare(&format!("{kind} {} spec", version["name"]), theirs, ours, &mut problems);
            compared += 1;
        }
    }
    assert_eq!((problems, compared), (Vec::<String>::new(), 11));
}
