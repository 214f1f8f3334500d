//! Each shape of `secrets.txt`, as each tool would show it, and the texts of `readable.txt`.

use super::*;

fn cases(file: &str) -> impl Iterator<Item = String> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    lines.map(|line| line.replace('⏎', "\n").replace('⇥', "\t"))
}

/// Every shape with every secret that fits it. Each secret starts with `QZ` and ends with `ZQ`.
fn planted() -> Vec<String> {
    let fill = |shape: String| match shape.strip_prefix("~ ") {
        Some(shape) => vec![shape.replace('§', "QZhunter2ZQ"), shape.replace('§', "QZa!b#cZQ")],
        None => ["QZhunter2ZQ", "QZa!b#cZQ", "QZhunterZQ"].map(|secret| shape.replace('§', secret)).into(),
    };
    cases(include_str!("secrets.txt")).flat_map(fill).collect()
}

fn leaks(shown: &str) -> bool {
    shown.contains("QZ") || shown.contains("ZQ")
}

#[track_caller]
fn assert_none_leaks(texts: impl IntoIterator<Item = String>) {
    let leaked: Vec<_> = texts.into_iter().map(|text| shown(&text)).filter(|shown| leaks(shown)).collect();
    assert!(leaked.is_empty(), "{leaked:#?}");
}

#[test]
fn every_shape_is_masked() {
    assert_none_leaks(planted());
}

#[test]
fn also_behind_line_numbers() {
    for gutter in [
        "N: ",
        "    N\t",
        "    N→",
        "N:",
        "N-",
        "k8s/app.yml:N:",
        "k8s/app.yml-N-",
        "Line N: ",
        "  N | ",
        "k8s/app.yml:",
        "+",
        "-  ",
    ] {
        let number =
            |(index, line): (usize, &str)| format!("{}{line}\n", gutter.replace('N', &(index + 9).to_string()));
        assert_none_leaks(planted().iter().map(|text| text.lines().enumerate().map(number).collect()));
    }
}

#[test]
fn also_inside_json_strings() {
    let mut texts = planted();
    for _ in 0..ESCAPE_LAYERS {
        texts = texts.iter().map(|text| serde_json::json!({ "text": text }).to_string()).collect();
        assert_none_leaks(texts.clone());
    }
}

#[test]
fn also_where_a_cut_takes_away_what_marks_it() {
    let redactor = redactor("/srv/app");
    for text in planted().iter().filter(|text| text.contains("hunter2")) {
        for limit in 1..text.len() {
            let mut capped = Text::from(text.as_str());
            redactor.cap(&mut capped, limit);
            assert!(!leaks(&redactor.text(&capped)), "{text} at {limit}");
        }
    }
}

#[test]
fn ordinary_texts_are_left_alone() {
    let changed = cases(include_str!("readable.txt")).filter(|text| shown(text) != *text);
    let changed: Vec<_> = changed.map(|text| shown(&text)).collect();
    assert!(changed.is_empty(), "{changed:#?}");
}

/// Offsets from patterns on bytes, and from text with its escapes undone, must still fall between characters.
#[test]
fn a_wide_character_or_an_escape_may_stand_anywhere() {
    let redactor = redactor("/srv/app");
    for text in cases(include_str!("secrets.txt")) {
        for (at, _) in text.char_indices() {
            for inserted in ["😀", r"\u5bc6", r"\说"] {
                let text = [&text[..at], inserted, &text[at..]].concat();
                assert!(redactor.secret_spans(&text).into_iter().all(|span| text.get(span).is_some()), "{text}");
            }
        }
    }
}
