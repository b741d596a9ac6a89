use toolroom_json::Json;

use super::*;

const TAIL: &str = "0aB1cD2eF3gH4iJ5kL6mN7oP8qR9sT0uV1wX2yZ3a4";

#[test]
fn a_key_is_a_providers_only_in_a_form_that_no_other_has() {
    for (key, expected) in [
        (format!("sk-proj-{TAIL}"), Some("openai")),
        (format!("sk-svcacct-{TAIL}"), Some("openai")),
        (format!("sk-{0}T3BlbkFJ{0}", &TAIL[..20]), Some("openai")),
        (format!("sk-ant-api03-{TAIL}"), Some("anthropic")),
        (format!("sk-ant-oat01-{TAIL}"), Some("anthropic")),
        (format!("sk-or-v1-{TAIL}"), Some("openrouter")),
        (format!("AIzaSy{}", &TAIL[..33]), Some("google")),
        (format!("AQ.Ab8{TAIL}"), Some("google")),
        (format!("ABSK{TAIL}/+=="), Some("bedrock-converse")),
        // DeepSeek's, a gateway's, Azure's, and two stand-ins.
        (format!("sk-{}", "0123456789abcdef".repeat(2)), None),
        (format!("gateway:sk-proj-{TAIL}"), None),
        ("0123456789abcdef".repeat(2), None),
        ("sk-admin-1234".to_owned(), None),
        ("ollama".to_owned(), None),
    ] {
        assert_eq!(issuer(&key).map(|host| &*host.id), expected, "{key}");
    }
}

#[test]
fn a_variable_holds_a_key_by_its_name_or_by_its_value() {
    assert!(holds_key("GOOGLE_API_KEY", "x") && holds_key("MINE", &format!("sk-ant-{TAIL}\n")));
    assert!(!holds_key("GOOGLE_MAPS_API_KEY", &format!("AIza{TAIL}")) && !holds_key("GITHUB_TOKEN", TAIL));
}

#[test]
fn credentials_are_told_from_other_headers() {
    let (bearer, cookie) = (format!("Bearer {TAIL}"), format!("theme=dark-and-stormy; id={TAIL}"));
    let anthropics = format!("sk-ant-{TAIL}");
    let headers = [
        ("Authorization", &*bearer),
        ("x-goog-api-key", "none"),
        ("Helicone-Auth", &bearer),
        ("x-portkey-virtual-key", TAIL),
        ("x-anything", &anthropics),
        ("Cookie", &cookie),
        ("x-api-key", ""),
        ("Idempotency-Key", "order-2026-000123"),
        ("Idempotency-Key", TAIL),
        ("X-Order-Key", "order-2026-000123"),
        ("X-Author", "Alice Liddell-Hargreaves"),
        ("x-request-id", TAIL),
    ];
    let found = credentials(headers, &format!("/models?pageToken={TAIL}&key=a%2Fb"));
    assert_eq!(
        found.iter().map(|one| (&*one.name, &*one.value)).collect::<Vec<_>>(),
        [
            ("authorization", TAIL),
            ("x-goog-api-key", "none"),
            ("helicone-auth", TAIL),
            ("x-portkey-virtual-key", TAIL),
            ("x-anything", &anthropics),
            ("cookie", TAIL),
            ("key", "a/b")
        ]
    );
}

#[test]
fn secrets_leave_fields_and_stay_in_schemas() {
    let text = format!(
        r#"{{"a": [{{"apiKey": "x", "note": "sk-ant-{TAIL}", "prompt_cache_key": "k", "max_tokens": 1, "is_secret": true}}],
            "extra_headers": {{}}, "parameters": {{"type": "object", "$defs": {{"Password": {{}}}}}}}}"#
    );
    let mut fields = Json::parse(&text).unwrap();
    assert_eq!(remove_secrets(&mut fields), ["extra_headers", "apiKey", "note"]);
}

#[test]
fn a_secret_is_blanked_in_every_form_and_nothing_else_is() {
    let secrets = Secrets::OF_RECORDING.with(["Bearer abc/def/ghi/jkl", "abc/def/ghi/jkl/mno", "short"]);
    assert_eq!(
        secrets.blank(format!(r"short Bearer abc\/def\/ghi\/jkl, abc/def/ghi/jkl/mno.\nsk-proj-{TAIL}.")),
        r"short Bearer [key], [key].\n[key]."
    );
    let image = format!("iVBOR/AIza{TAIL}+ABSK{TAIL} task-proj-{TAIL}");
    assert_eq!(secrets.blank(&image), image);
}

#[test]
fn a_mark_is_sent_as_its_secret_or_not_at_all() {
    let other = format!("other{}", &TAIL[9..]);
    let secrets = Secrets::OF_RECORDING.with([TAIL, &other]);
    let sent = |original: &str, edited: &str| secrets.blanked_in(original).restore(edited.to_owned()).ok();
    assert_eq!(sent(&format!("{TAIL} or {TAIL}"), "Use [key]."), Some(format!("Use {TAIL}.")));
    assert_eq!(sent("row[key]", "rows[key]").unwrap(), "rows[key]");
    assert_eq!(sent(&format!("row[key] = {TAIL}"), "rows[key] = [key]"), None);
    assert_eq!(sent(&format!("{TAIL} {other}"), "[key]"), None);
    assert_eq!(sent(&format!("{TAIL} {other}"), "Neither.").unwrap(), "Neither.");
}
