//! Users' text in the quoting of each format that we write.

use serde_json::Value;

fn quoted(text: &str, escape: impl Fn(char) -> Option<String>) -> String {
    format!("\"{}\"", text.chars().map(|c| escape(c).unwrap_or_else(|| c.into())).collect::<String>())
}

/// gcfg knows four escapes. Validation keeps out CR and NUL, which it cannot carry.
pub fn gcfg(text: &str) -> String {
    quoted(text, |c| match c {
        '\\' | '"' => Some(format!("\\{c}")),
        '\n' => Some("\\n".into()),
        '\t' => Some("\\t".into()),
        _ => None,
    })
}

/// Lines that set a script's variables.
pub fn shell_variables<'a>(all: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    all.into_iter().map(|(name, value)| format!("export {name}='{}'\n", value.replace('\'', r"'\''"))).collect()
}

pub fn toml(text: &str) -> String {
    quoted(text, |c| match c {
        '\\' | '"' => Some(format!("\\{c}")),
        _ => c.is_control().then(|| format!("\\u{:04X}", u32::from(c))),
    })
}

/// For `Environment=`, which expands `%` and not `$`.
pub fn systemd(text: &str) -> String {
    quoted(text, |c| match c {
        '\\' | '"' => Some(format!("\\{c}")),
        '%' => Some("%%".into()),
        _ => c.is_ascii_control().then(|| format!("\\x{:02x}", u32::from(c))),
    })
}

/// Objects as one YAML stream.
pub fn yaml(objects: &[Value]) -> Result<String, serde_saphyr::ser::Error> {
    let options = || serde_saphyr::ser_options! { prefer_block_scalars: false };
    objects
        .iter()
        .map(|object| Ok(format!("---\n{}", serde_saphyr::to_string_with_options(object, options())?)))
        .collect()
}

/// Drops nulls, and then empty lists and objects. Cluster API's schemas refuse most of those.
pub fn without_empties(mut value: Value) -> Value {
    match &mut value {
        Value::Object(fields) => fields.retain(|_, field| {
            *field = without_empties(field.take());
            !(field.is_null()
                || field.as_array().is_some_and(Vec::is_empty)
                || field.as_object().is_some_and(|it| it.is_empty()))
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| *item = without_empties(item.take())),
        _ => {}
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\"b\\c\n[x]\t$(y) %h {{ z }} ;#'é";

    #[test]
    fn each_format_gets_one_quoted_line() {
        assert_eq!(gcfg(HOSTILE), r#""a\"b\\c\n[x]\t$(y) %h {{ z }} ;#'é""#);
        assert_eq!(toml(HOSTILE), r#""a\"b\\c\u000A[x]\u0009$(y) %h {{ z }} ;#'é""#);
        assert_eq!(systemd(HOSTILE), r#""a\"b\\c\x0a[x]\x09$(y) %%h {{ z }} ;#'é""#);
    }

    #[test]
    fn any_text_survives_yaml() {
        let mut random = fastrand::Rng::with_seed(6);
        let pieces = [
            "\"", "'", "\n", "\r", " ", ":", "#", "-", "---", "{{", "\\", "no", "007", "1e3", "~", "é", "\t", "\u{85}",
            "\u{2028}",
        ];
        for _ in 0..2000 {
            let text: String = (0..random.usize(..5)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let object = serde_json::json!({"a": [text], "b": {text.clone(): 1}});
            assert_eq!(serde_saphyr::from_str::<Value>(&yaml(std::slice::from_ref(&object)).unwrap()).unwrap(), object);
        }
    }
}
