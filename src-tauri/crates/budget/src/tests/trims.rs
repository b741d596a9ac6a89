use toolroom_json::Json;

use super::*;

#[test]
fn a_trim_keeps_digits_order_and_layout() {
    let text = r#"{"10": 1.50, "2": {"rows": [{"id": 8123456789012345679012, "log": "x"}, {"id": 2, "log": "y"}, {"id": 3}]}}"#;
    let trimmed = |trim: Trim| trim.apply(text, run_jq).unwrap().text.to_string();
    assert_eq!(trimmed(Trim::default()), text);
    assert_eq!(
        trimmed(Trim { dropped: vec!["/2/rows/log".into()], page: Some(1), ..Trim::default() }),
        r#"{"10": 1.50, "2": {"rows": [{"id": 8123456789012345679012}], "rows_omitted": 2}}"#
    );
    assert_eq!(
        trimmed(Trim {
            filter: r#"{n: .["10"], ids: [.["2"].rows[] | select(.log) | .id]}"#.into(),
            minify: true,
            ..Trim::default()
        }),
        r#"{"n":1.50,"ids":[8123456789012345679012,2]}"#
    );
}

#[test]
fn paging_follows_the_filter_keeps_the_shape_and_cuts_the_largest_list() {
    let paged = |filter: &str, text| {
        let trimmed =
            Trim { filter: filter.into(), page: Some(1), ..Trim::default() }.apply(text, run_jq).unwrap();
        [trimmed.text.to_string(), trimmed.paged.unwrap_or_default()]
    };
    assert_eq!(paged("", "a\na second line\nand a third\n"), ["a\n[2 lines omitted]", "This cuts 2 lines."]);
    assert_eq!(paged("", "a\nb\nc\n")[0], "a\nb\nc\n");
    assert_eq!(
        paged("", "[1,2,3]"),
        ["[1]", "This cuts 2 items. A bare list has no place to tell the model so."]
    );
    assert_eq!(paged("map(select(. > 2))", "[1,2,3]"), ["[3]", ""]);
    assert_eq!(
        paged(
            "",
            r#"{"ids":[1,2,3,4],"data":{"rows":["first","a second row, which is long"],"rows_omitted":"no"}}"#
        ),
        [
            r#"{"ids":[1,2,3,4],"data":{"rows":["first"],"rows_omitted_2":1,"rows_omitted":"no"}}"#,
            "This cuts 1 item of `rows`, and adds `rows_omitted_2`."
        ]
    );
}

#[test]
fn a_bad_filter_is_refused_with_its_cause() {
    let run =
        |filter: &str| run_jq(filter, r#"{"range": 1, "env": 2, "input": 3}"#).map_err(|why| why.to_string());
    for (filter, cause) in [
        (".range | nope", "no `nope`, at column 10"),
        ("{a: ", "at column 5"),
        (".range | keys", "The filter failed"),
        ("env", "no `env`"),
        (".[env:]", "no `env`"),
    ] {
        assert!(run(filter).unwrap_err().contains(cause), "{filter}: {:?}", run(filter));
    }
    assert_eq!(run("{range: .env}").unwrap(), r#"{"range":2}"#);
    assert_eq!(run("{input, env, range}").unwrap(), r#"{"input":3,"env":2,"range":1}"#);
    assert_eq!(run("def twice: . * 2; range(.input) | twice").unwrap(), "[0,2,4]");
}

fn trim(text: &str, dropped: &[&str], filter: &str, page: Option<usize>) -> String {
    let dropped = dropped.iter().map(ToString::to_string).collect();
    Trim { dropped, filter: filter.into(), page, minify: false }.apply(text, run_jq).unwrap().text.to_string()
}

const ROWS: &str = "{\r\n\t\"rows\": [\r\n\t\t{\"id\": 1, \"at\": \"\\u00c5s\", \"log\": [1, 2]},\r\n\t\t{\"id\": 2, \"at\": \"\\u00d8y\", \"log\": []}\r\n\t]\r\n}\r\n";

#[test]
fn only_the_bytes_that_are_cut_go() {
    assert_eq!(
        trim(ROWS, &["/rows/id"], "", None),
        ROWS.replace("\"id\": 1, ", "").replace("\"id\": 2, ", "")
    );
    assert_eq!(
        trim(ROWS, &["/rows/log"], ".", None),
        ROWS.replace(", \"log\": [1, 2]", "").replace(", \"log\": []", "")
    );
    assert_eq!(trim(ROWS, &["/rows/id", "/rows"], "", None), "{}\r\n");
    assert_eq!(
        trim(ROWS, &[], "", Some(1)),
        "{\r\n\t\"rows\": [\r\n\t\t{\"id\": 1, \"at\": \"\\u00c5s\", \"log\": [1, 2]}\r\n\t],\r\n\t\"rows_omitted\": 1\r\n}\r\n"
    );
}

#[test]
fn a_filters_output_is_laid_out_like_its_input() {
    assert_eq!(
        trim(ROWS, &[], ".rows | map({id, at})", None),
        "[\r\n\t{\"id\": 1, \"at\": \"\\u00c5s\"},\r\n\t{\"id\": 2, \"at\": \"\\u00d8y\"}\r\n]"
    );
    let whole = Json::parse(r#"{"a": {"b": [1, {"c": 2}]}, "d": 3}"#).unwrap();
    for write in [Json::compact, Json::spaced, Json::indented] {
        assert_eq!(trim(&write(&whole), &[], ".a", None), write(&whole["a"]));
    }
    assert_eq!(trim(ROWS, &[], "del(.rows[].id)", None), trim(ROWS, &["/rows/id"], "", None).trim_end());
    assert_eq!(trim("[1, 2, 3]", &[], "del(.[0])", None), "[2, 3]");
    let doubling = Trim { filter: "[., .]".into(), ..Trim::default() }.apply("[1]", run_jq);
    assert!(doubling.err().unwrap().to_string().contains("9 bytes in place of 3"));
}

#[test]
fn paging_twice_is_paging_once() {
    let rows = vec!["a row of some length, and more"; 9];
    for text in
        [json!({"rows": rows}).to_string(), format!("{:#}", json!({"rows": rows, "n": 9})), rows.join("\n")]
    {
        let page = |text: &str, size| trim(text, &[], "", Some(size));
        assert_eq!(page(&page(&text, 5), 2), page(&text, 2));
        assert_eq!(page(&page(&text, 5), 5), page(&text, 5));
        assert!(page(&text, 2).contains('7'));
    }
    let picked = trim(
        &json!({"rows": rows, "note": "a field that goes"}).to_string(),
        &[],
        "{rows, rows_omitted}",
        Some(0),
    );
    assert_eq!(picked, r#"{"rows":[],"rows_omitted":9}"#);
}

/// JSON whose containers are each laid out in a way of their own.
fn json_text() -> impl Strategy<Value = String> {
    let plain = prop::sample::select(&["1.50", "null", r#""\u00e9\/""#, r#""é, and a few more words""#][..]);
    plain.prop_map(str::to_owned).prop_recursive(4, 60, 6, |inner| {
        let key = prop::sample::select(&["a", "b", "rows", "rows_omitted"][..]);
        let space = prop::sample::select(&["", " ", "\n", "\r\n\t", "\n        "][..]);
        (prop::collection::vec((key, inner), 0..6), space, any::<bool>()).prop_map(
            |(entries, space, is_list)| {
                let entry = |(key, value)| if is_list { value } else { format!("\"{key}\":{space}{value}") };
                let inside = Vec::from_iter(entries.into_iter().map(entry)).join(&format!(",{space}"));
                if is_list { format!("[{space}{inside}]") } else { format!("{{{space}{inside}{space}}}") }
            },
        )
    })
}

/// What dropping a field means, on values.
fn without(json: &Json, keys: &[&str]) -> Json {
    let member = |(key, value): &(String, Json)| match keys {
        [last] if key == last => None,
        [first, rest @ ..] if key == first => Some((key.clone(), without(value, rest))),
        _ => Some((key.clone(), value.clone())),
    };
    match json {
        Json::Array(items) => Json::Array(items.iter().map(|item| without(item, keys)).collect()),
        Json::Object(members) => Json::Object(members.iter().filter_map(member).collect()),
        plain => plain.clone(),
    }
}

fn dropped_fields() -> impl Strategy<Value = Vec<&'static str>> {
    prop::sample::subsequence(vec!["/a", "/b", "/rows/a", "/a/rows", "/b/b"], 0..4)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_trimmed_result_is_json_and_never_grows(
        text in json_text(),
        dropped in dropped_fields(),
        filter in prop::sample::select(&["", "", ".", "if type == \"array\" then .[1:] else . end", "first(.[]?) // 0"][..]),
        page in prop::option::of(0..4_usize),
        minify: bool,
    ) {
        let dropped = dropped.into_iter().map(str::to_owned).collect();
        let trimmed = Trim { dropped, filter: filter.into(), page, minify }.apply(&text, run_jq).unwrap().text;
        prop_assert!(trimmed.len() <= text.len() && Json::parse(&trimmed).is_ok(), "{trimmed}");
    }

    #[test]
    fn a_trimmed_text_never_grows(text in "(.{0,12}\r?\n){0,8}.{0,9}", size in 0..6_usize) {
        prop_assert!(trim(&text, &[], "", Some(size)).len() <= text.len());
    }

    #[test]
    fn dropping_fields_takes_out_those_bytes_and_adds_none(text in json_text(), dropped in dropped_fields()) {
        let left = trim(&text, &dropped, "", None);
        let drop = |json: Json, path: &&str| without(&json, &Vec::from_iter(path.split('/').skip(1)));
        prop_assert_eq!(Json::parse(&left).unwrap(), dropped.iter().fold(Json::parse(&text).unwrap(), drop));
        let mut original = text.bytes();
        prop_assert!(left.bytes().all(|byte| original.any(|own| own == byte)));
    }
}
