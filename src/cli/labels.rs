//! `verify --labels`: a pull request's labels, some of which accept a finding.

use serde::Deserialize;

const PREFIX: &str = "inquest-accept:";

#[derive(Deserialize)]
#[serde(untagged)]
enum Label {
    Name(String),
    /// As `gh pr view --json labels --jq .labels` prints it.
    Described {
        name: String,
    },
}

/// `labels` is a JSON list, as GitHub gives them, or has commas between them, as GitLab does.
pub fn accepted_ids(labels: &str) -> Vec<String> {
    let names: Vec<String> = match serde_json::from_str::<Vec<Label>>(labels.trim_start_matches('\u{feff}')) {
        Ok(list) => list.into_iter().map(|(Label::Name(name) | Label::Described { name })| name).collect(),
        // A first label such as `[bug]` starts as JSON does.
        Err(_) => labels.split([',', '\n']).map(str::to_owned).collect(),
    };
    // GitHub takes two labels that differ only by case for one.
    let id_in = |name: &String| Some(name.trim().to_lowercase().strip_prefix(PREFIX)?.trim().to_owned());
    names.iter().filter_map(id_in).filter(|id| !id.is_empty()).collect()
}

#[cfg(test)]
#[test]
fn only_a_whole_label_of_the_form_gives_an_id() {
    for (labels, ids) in [
        ("", ""),
        ("[]", ""),
        ("null", ""),
        ("bug,inquest-accept:f1, Inquest-Accept: F2\r\n", "f1 f2"),
        ("[bug] in ui,inquest-accept:f1", "f1"),
        ("[\n  \"bug\",\n  \"inquest-accept:f1\"\n]", "f1"),
        (r#"[{"name": "inquest-accept:f1", "description": "inquest-accept:f2"}]"#, "f1"),
        (r#"["ui,inquest-accept:f1", "not inquest-accept:f2", "inquest-accept:"]"#, ""),
    ] {
        assert_eq!(accepted_ids(labels).join(" "), ids, "{labels}");
    }
}
