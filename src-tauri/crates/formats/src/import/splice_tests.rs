use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;
use toolroom_json::JsonText;
use toolroom_json::splice::edited;
use toolroom_lint::{Linter, Scope};

use crate::import::{Places, import};

fn value(text: &str) -> Value {
    JsonText::lenient(text).unwrap().json().to_value()
}

/// The text after `lint --fix`.
fn fixed(text: &str) -> String {
    let read = import(text, None).unwrap().project;
    let mut project = read.clone();
    Linter::default().fix_safely(&mut project, Scope { strict: true, ..Scope::default() });
    Places::of(text).unwrap().with_schemas(&read, &project).unwrap()
}

#[test]
fn an_entry_comes_and_goes_in_the_layout_of_those_beside_it() {
    for (before, after) in [
        (r#"{"a":1e3}"#, r#"{"a":1e3,"b":{}}"#),
        (r#"{ "a": 1.0 }"#, r#"{ "b": [1, 2], "a": 1.0 }"#),
        ("{\r\n\t\"a\": 1 // A.\r\n}", "{\r\n\t\"a\": 1, // A.\r\n\t\"b\": 2\r\n}"),
        ("{\n  a: 1,\n}", "{\n  a: 1,\n  \"b\": 2,\n}"),
        ("{ // All.\n  // A.\n  a: 1\n}", "{ // All.\n  \"b\": 2,\n  // A.\n  a: 1\n}"),
        ("[1.50, 3]", "[1.50, 2, 3]"),
    ] {
        assert_eq!(edited(before, &value(before), &value(after)).unwrap(), after);
        assert_eq!(edited(after, &value(after), &value(before)).unwrap(), before);
    }
    for (before, after) in [
        ("{a: 1, b: 2, a: 3}", "{b: 2}"),
        ("{a: 1, a: 2}", "{a: 1, a: 3}"),
        ("{a: 1, // A.\n b: 2}", "{a: 1 // A.\n }"),
        ("{allOf /* One. */ : [ {a: 1e2} ]}", "{\"anyOf\" /* One. */ : [ {a: 1e2} ]}"),
        (r#"{"const": "caf\u00e9"}"#, r#"{"enum": ["caf\u00e9"]}"#),
        ("{/* None. */}", "{\"a\": 1/* None. */}"),
    ] {
        assert_eq!(edited(before, &value(before), &value(after)).unwrap(), after);
    }
    assert_eq!(edited("{a: 1}", &value("{a: 2}"), &value("{a: 3}")), None);
}

/// Parameters as the pieces of their text. A piece is `-removed` or `+added` by a fix, or else it stays.
const PARAMETERS: [&[&str]; 8] = [
    &["{", r#""type":"integer""#, ",", r#""maximum":340282366920938463463374607431768211455"#, "}"],
    &["{", r#"'type' : 'number'"#, ",", r#""minimum":1.50"#, ",", r#"default:1E+2"#, ",", "}"],
    &[
        "{",
        r#""description":"\u00e9\/\ud83d\ude00""#,
        ",",
        r#""type":"string""#,
        ",",
        r#""type":"string""#,
        "}",
    ],
    &["{", r#""default":[0.10,-0,1e400]"#, ",", r#""type":"array""#, "+,", r#"+"items":{}"#, "}"],
    &["{", r#""enum":[18446744073709551617,2]"#, "+,", r#"+"type":"integer""#, "}"],
    &["{", r#"-"nullable":false"#, "-,", r#""type":"string""#, "}"],
    &["{", r#""type":"string""#, "-,", r#"-"nullable":false"#, "}"],
    &[
        "{",
        r#"-"allOf""#,
        r#"+"anyOf""#,
        ":[{",
        r#""type":"number""#,
        ",",
        r#""maximum":0.30000000000000000001"#,
        "}]}",
    ],
];

fn any_json() -> impl Strategy<Value = String> {
    let plain =
        select(&["1", "1.0", "2", "null", "'a'", "\"\\u0061\"", "\",//\""][..]).prop_map(str::to_owned);
    plain.prop_recursive(3, 16, 4, |inner| {
        let entry = (any_gap(), select(&["a", "'b'", "\"c\"", "d"][..]), inner, any_gap());
        (prop::collection::vec(entry, 0..4), any::<[bool; 2]>()).prop_map(
            |(entries, [is_object, ends_in_comma])| {
                let written = |(before, key, value, after): &(_, _, String, _)| match is_object {
                    true => format!("{before}{key}: {value}{after}"),
                    false => format!("{before}{value}{after}"),
                };
                let mut inside = entries.iter().map(written).collect::<Vec<_>>().join(",");
                inside.extend((ends_in_comma && !entries.is_empty()).then_some(','));
                if is_object { format!("{{{inside}}}") } else { format!("[{inside}]") }
            },
        )
    })
}

fn any_gap() -> impl Strategy<Value = &'static str> {
    select(&["", " ", "\n  ", "\r\n\t", " /* a, b */ ", " // c, }\n", "\r\n// d\r\n "][..])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, ..toolroom_testing::seeded() })]

    #[test]
    fn a_fix_moves_only_the_bytes_of_its_change(
        parameters in prop::collection::vec(select(&PARAMETERS[..]), 1..5),
        gaps in prop::collection::vec(any_gap(), 64),
    ) {
        let mut pieces = vec![r#"[{"name":"f","parameters":{"type":"object","properties":{"#.to_owned()];
        for (index, parameter) in parameters.iter().enumerate() {
            pieces.push(format!("{}p{index}:", if index == 0 { "" } else { "," }));
            pieces.extend(parameter.iter().map(|&piece| piece.to_owned()));
        }
        pieces.push("}}}]".to_owned());
        let (mut text, mut expected) = (String::new(), String::new());
        for (piece, gap) in pieces.iter().zip(gaps.iter().cycle()) {
            if let Some(added) = piece.strip_prefix('+') {
                expected += added;
            } else if let Some(removed) = piece.strip_prefix('-') {
                text.extend([*gap, removed]);
            } else {
                text.extend([*gap, piece]);
                expected += piece;
            }
        }
        let after = fixed(&text);

        // Every token is spelt as it was, and every comment is still there.
        let comment = regex::Regex::new(r"/\* a, b \*/|// c, \}|// d").unwrap();
        let tokens = |text: &str| comment.replace_all(text, "").split_whitespace().collect::<String>();
        prop_assert_eq!(tokens(&after), tokens(&expected));
        let comments = |text| comment.find_iter(text).map(|found| found.as_str()).collect::<Vec<_>>();
        prop_assert_eq!(comments(&after), comments(&text));
        // A fix that only adds leaves even the white space.
        if !pieces.iter().any(|piece| piece.starts_with('-')) {
            let mut rest = after.chars();
            prop_assert!(text.chars().all(|kept| rest.any(|found| found == kept)), "{}", after);
        }
        prop_assert_eq!(fixed(&after), after);
    }

    #[test]
    fn any_text_can_be_made_to_hold_any_value(text in any_json(), other in any_json()) {
        let (old, new) = (value(&text), value(&other));
        prop_assert_eq!(value(&edited(&text, &old, &new).unwrap()), new);
        prop_assert_eq!(edited(&text, &old, &old).unwrap(), text);
    }
}
