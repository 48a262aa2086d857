//! The CRDs as YAML.

/// Each CRD as its file name and contents.
pub fn files() -> anyhow::Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for crd in capo_api::crd::all()? {
        let yaml =
            serde_saphyr::to_string_with_options(&crd, serde_saphyr::ser_options! { prefer_block_scalars: false })?;
        let text = format!("# Generated from api/. Run hack/generate after a change there.\n{yaml}");
        files.push((format!("{}.yaml", crd.spec.names.plural), text));
    }
    Ok(files)
}
