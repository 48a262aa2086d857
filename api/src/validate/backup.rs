//! The checks of a blueprint's backups.

use crate::blueprint::BlueprintSpec;
use crate::finding::Findings;
use crate::identity::IdentityKind;
use crate::non_empty;
use crate::syntax::{is_label, is_object_name, is_url};

/// The least and the most of each field.
const CRON: [(u32, u32); 5] = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 6)];

fn is_schedule(text: &str) -> bool {
    let is_part = |part: &str, (least, most)| {
        let (range, step) = part.split_once('/').unwrap_or((part, "1"));
        let (from, to) = range.split_once('-').unwrap_or((range, range));
        let ends = from.parse::<u32>().ok().zip(to.parse().ok());
        step.parse::<u32>().is_ok_and(|step| step > 0)
            && (range == "*" || ends.is_some_and(|(from, to)| least <= from && from <= to && to <= most))
    };
    let fields: Vec<&str> = text.split_whitespace().collect();
    fields.len() == CRON.len()
        && fields.iter().zip(CRON).all(|(field, bounds)| field.split(',').all(|part| is_part(part, bounds)))
}

pub fn check(found: &mut Findings, spec: &BlueprintSpec) {
    let Some(backup) = &spec.backup else { return };
    let mut require =
        |holds, field: &str, problem: &str| found.require(holds, &format!("spec.backup.{field}"), problem);
    require(is_schedule(backup.schedule()), "schedule", "is not five fields of cron in numbers, such as `30 2 * * *`");
    let Some(s3) = &backup.s3 else {
        let identity = backup.identity_ref.as_ref().unwrap_or(&spec.infrastructure.identity_ref);
        let problem = "must name a project of your own, since a region's goes with its cluster; or set s3";
        return require(identity.kind != IdentityKind::Region, "identityRef", problem);
    };
    require(backup.identity_ref.is_none(), "identityRef", "has no use with s3");
    require(is_url(&s3.endpoint), "s3.endpoint", "is not an http or https URL");
    require(is_object_name(&s3.bucket), "s3.bucket", "is not a bucket's name");
    require(
        non_empty(&s3.region).is_none_or(|it| is_label(&it.to_lowercase())),
        "s3.region",
        "has letters, digits and hyphens only",
    );
    require(is_object_name(&s3.secret_name), "s3.secretName", "is not a Kubernetes name");
}
