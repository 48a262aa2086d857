//! The CRDs as YAML.

use serde_saphyr::SerializeError;

/// Each CRD as its file name and contents.
pub fn files() -> Result<Vec<(String, String)>, SerializeError> {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    let file = |crd| {
        let yaml = serde_saphyr::to_string_with_options(&crd, options.clone())?;
        Ok((crd, format!("# Generated from api/. Run hack/generate after a change there.\n{yaml}")))
    };
    let files = capo_api::crd::all().into_iter().map(file);
    files.map(|file| file.map(|(crd, yaml)| (format!("{}.yaml", crd.spec.names.plural), yaml))).collect()
}
