use serde_json::json;
use toolroom_dialect::{Address, Response};
use toolroom_formats::import::import;
use toolroom_model::conversation::{Call, Content, Stop, ToolResult};
use toolroom_model::request::Request;
use toolroom_model::setup::Provider;
use toolroom_model::tool::Outcome;

use super::*;

fn project() -> Project {
    let port = json!({"type": "string", "description": "A port."});
    let tool = json!({"name": "get_tide", "description": "The tide.", "input_schema": {"type": "object", "properties": {"port": port}}});
    import(&tool.to_string(), None).unwrap().project
}

fn calling(arguments: &[&str]) -> Reply {
    let call = |(arguments, n): (&&str, u32)| Call {
        id: format!("call_{n}"),
        name: "get_tide".into(),
        arguments: (*arguments).into(),
        ..Call::default()
    };
    let calls = arguments.iter().zip(1..).map(call).map(Content::Call);
    let blocks =
        [Content::Text("Let me \"look\".\n\n潮".into())].into_iter().chain(calls).map(Into::into).collect();
    Reply { blocks, stop: if arguments.is_empty() { Stop::Done } else { Stop::Calls }, ..Reply::default() }
}

fn history(second: Answer) -> Vec<Arc<Step>> {
    let results = [Answer::plain(Outcome::Result, "At six."), second].into_iter().zip(1..);
    let results = results.map(|(answer, n)| ToolResult { call: format!("call_{n}"), answer }).collect();
    let reply = calling(&[r#"{"port":"Hull"}"#, r#"{"port":"Goole"}"#]);
    [Step::question("Tides?"), Step::Reply(reply), Step::Results { results }].map(Arc::new).into()
}

fn at_seven() -> Answer {
    Answer::plain(Outcome::Result, "At seven.")
}

/// What an agent with the tide tool would send.
fn received(dialect: Dialect, stream: bool, steps: &[Arc<Step>]) -> Received {
    let (models, provider) = (Models::with(&[]), Provider::speaking(dialect));
    let setup = Setup { stream, ..project().setup(&models, Some(provider.clone()), None) };
    let encoded = toolroom_lint::encode(&Request { setup: &setup, steps });
    let url = Address { provider: &provider, base_url: "", token: false }.endpoint(&setup, &encoded).url;
    Received::read(&url, &encoded.body, Secrets::OF_RECORDING, &models).unwrap()
}

fn decoded(dialect: Dialect, written: Written) -> Reply {
    Response::read(dialect, 200, &written.body, |text| text).outcome.unwrap()
}

#[test]
fn every_reply_that_we_write_decodes_to_what_was_written() {
    let replies = [
        calling(&[]),
        calling(&[r#"{"port":"Hull","id":8123456789012345679}"#, "{}"]),
        Reply { stop: Stop::CutOff, ..calling(&[]) },
    ];
    for (dialect, stream) in Dialect::ALL.into_iter().flat_map(|dialect| [(dialect, false), (dialect, true)])
    {
        let request = received(dialect, stream, &history(at_seven())[..1]);
        assert_eq!(request.delivery == Delivery::Whole, !stream, "{dialect}");
        for reply in &replies {
            let read = decoded(dialect, request.answer(reply, "a1", 1).unwrap().0);
            assert_eq!((read.text(), read.stop), (reply.text(), reply.stop), "{dialect}");
            assert!(read.calls().eq(reply.calls()), "{dialect}: {read:?}");
            // What the provider itself sent goes out again unchanged.
            assert_eq!(decoded(dialect, request.answer(&read, "a1", 1).unwrap().0), read, "{dialect}");
        }
    }
}

#[test]
fn malformed_arguments_reach_the_agent_or_are_refused_but_are_never_fixed() {
    let (reply, mut carried) = (calling(&[r#"{"port": "Hu"#]), 0);
    for (dialect, stream) in Dialect::ALL.into_iter().flat_map(|dialect| [(dialect, false), (dialect, true)])
    {
        match received(dialect, stream, &history(at_seven())[..1]).answer(&reply, "a1", 1) {
            Ok((written, _)) => {
                assert_eq!(decoded(dialect, written).calls().next().unwrap().arguments, r#"{"port": "Hu"#);
                carried += 1;
            }
            Err(why) => assert!(why.to_string().contains("cannot hold malformed"), "{dialect}: {why}"),
        }
    }
    assert!(carried >= 6);
}

#[test]
fn an_edited_result_and_the_projects_descriptions_are_all_that_changes() {
    let (models, mut edits) = (Models::with(&[]), project());
    for dialect in Dialect::ALL {
        let request = received(dialect, false, &history(at_seven()));
        assert_eq!(
            request.altered(&history(at_seven()), |_| true, Some(&edits), &models).unwrap().0,
            None,
            "{dialect}"
        );

        let stored = history(Answer::plain(Outcome::Result, "Never."));
        let (body, setup) = request.altered(&stored, |_| true, None, &models).unwrap();
        let expected = Json::parse(&request.body).unwrap().compact().replace("At seven.", "Never.");
        assert_eq!(body.unwrap().replace(r#","is_error":false"#, ""), expected, "{dialect}");
        assert_eq!(setup.alterations, [Alteration::EditedResult]);
    }
    let tool = edits.tool_mut(1).unwrap();
    tool.description = "High water.".to_owned();
    tool.schema.0["properties"] =
        json!({"port": {"type": "number", "description": "A harbour."}, "day": {"description": "New."}});
    for dialect in Dialect::ALL {
        let request = received(dialect, false, &history(at_seven()));
        let (body, setup) = request.altered(&history(at_seven()), |_| true, Some(&edits), &models).unwrap();
        let expected = Json::parse(&request.body).unwrap().compact();
        assert_eq!(
            body.unwrap(),
            expected.replace("The tide.", "High water.").replace("A port.", "A harbour."),
            "{dialect}"
        );
        assert_eq!(
            (&*setup.tools[0].description, &setup.alterations[..]),
            ("High water.", &[Alteration::ProjectDescriptions][..])
        );
    }
}

const OPENAI_KEY: &str = "sk-proj-0123456789abcdefghij";
const ANTHROPIC_KEY: &str = "sk-ant-api03-0123456789abcdefghij";
const GOOGLE_KEY: &str = "AIzaSy0123456789abcdefghij0123456789abc";

#[test]
fn what_is_blanked_in_the_copy_is_never_what_gets_sent() {
    let (models, mut edits) = (Models::with(&[]), project());
    let result = |text: &str| history(Answer::plain(Outcome::Result, text));
    edits.tool_mut(1).unwrap().description = "High water.".to_owned();
    for dialect in Dialect::ALL {
        let request = received(dialect, false, &result(&format!("Old {OPENAI_KEY}.")));
        assert!(!format!("{:?}", request.request).contains(OPENAI_KEY));
        for (stored, sent) in [("Old [key].", "Old"), ("New [key].", "New")] {
            let (body, _) = request.altered(&result(stored), |_| true, Some(&edits), &models).unwrap();
            let body = body.unwrap();
            assert!(body.contains(&format!("{sent} {OPENAI_KEY}.")) && !body.contains("[key]"), "{body}");
        }

        let quoting = calling(&[&format!(r#"{{"port":"{OPENAI_KEY}"}}"#)]);
        let (copy, blanked) = Secrets::OF_RECORDING.blank_within(quoting.clone()).unwrap();
        assert_eq!(copy.calls().next().unwrap().arguments, r#"{"port":"[key]"}"#);
        request.blanked_in_reply.get_or_init(|| blanked);
        assert!(decoded(dialect, request.answer(&copy, "a1", 1).unwrap().0).calls().eq(quoting.calls()));
    }
}

fn variables(pairs: &[(&str, &str)]) -> Variables {
    pairs.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// Where a request would go, or why it would not.
fn target(routes: &[Route], variable: &str, rest: &str, headers: &[(&str, &str)]) -> String {
    let route = routes.iter().find(|route| route.variable == variable).unwrap();
    let credentials = toolroom_model::secret::credentials(headers.iter().copied(), rest);
    route.target(rest, &credentials).unwrap_or_else(|why| why.to_string())
}

#[test]
fn an_address_that_the_user_chose_gets_any_key() {
    let earlier = variables(&[("ANTHROPIC_BASE_URL", "https://gateway.example/claude")]);
    let routes = Route::online(Some((Dialect::OpenaiChat, "http://localhost:8080/v1")), &earlier);
    assert_eq!(
        target(&routes, "OPENAI_API_BASE", "/chat/completions", &[]),
        "http://localhost:8080/v1/chat/completions"
    );
    assert_eq!(
        target(&routes, "ANTHROPIC_API_URL", "/v1/messages?beta=true", &[("x-api-key", "mine")]),
        "https://gateway.example/claude/v1/messages?beta=true"
    );
    assert!(routes.iter().all(|route| route.variable != "AZURE_OPENAI_ENDPOINT"));
}

#[test]
fn a_providers_own_address_gets_only_its_own_keys() {
    let routes = Route::online(None, &Variables::new());
    let openai = |headers: &[_]| target(&routes, "OPENAI_BASE_URL", "/responses", headers);
    let bearer = format!("Bearer {OPENAI_KEY}");
    let own = ("authorization", &*bearer);
    let harmless = [own, ("idempotency-key", "0123456789abcdef"), ("cookie", "id=0123456789abcdef")];
    assert_eq!(openai(&harmless), "https://api.openai.com/v1/responses");
    for rest in ["/messages", "/v1/messages"] {
        assert_eq!(
            target(&routes, "ANTHROPIC_BASE_URL", rest, &[("x-api-key", ANTHROPIC_KEY)]),
            "https://api.anthropic.com/v1/messages"
        );
    }
    let google = |key| target(&routes, "GOOGLE_GEMINI_BASE_URL", &format!("/v1beta/models?key={key}"), &[]);
    assert!(google(GOOGLE_KEY).starts_with("https://generativelanguage.googleapis.com/v1beta/models?"));
    assert!(google(OPENAI_KEY).contains("the key in `key` is OpenAI's"));
    assert!(google(OPENAI_KEY).contains("`--upstream URL --dialect google-interactions`"));

    let unknown = "is not recognisably OpenAI's";
    for (headers, fault) in [
        (&[("authorization", "Bearer sk-or-v1-0123456789abcdef0123")][..], "is OpenRouter's"),
        (&[("authorization", "Bearer sk-0123456789abcdef0123456789abcdef")], unknown),
        (&[("authorization", ANTHROPIC_KEY)], "is Anthropic's"),
        (&[("authorization", "Bearer ollama")], unknown),
        (&[("api-key", "0123456789abcdef0123456789abcdef")], unknown),
        (&[own, ("helicone-auth", "Bearer 0123456789abcdef")], "`helicone-auth`"),
        (&[], "it has no key"),
    ] {
        let refusal = openai(headers);
        assert!(refusal.contains(fault) && refusal.contains("`--upstream URL`"), "{refusal}");
        assert!(headers.iter().all(|(_, value)| !refusal.contains(value)));
    }
}

#[test]
fn an_azure_client_that_reads_openais_variable_goes_where_it_would_have_gone() {
    let (rest, key) = ("/deployments/d/chat/completions?api-version=1", [("api-key", "azure")]);
    let endpoint = ("AZURE_OPENAI_ENDPOINT", "https://azure.example/");
    let named = Route::online(Some((Dialect::OpenaiChat, "https://named.example")), &variables(&[endpoint]));
    assert_eq!(target(&named, "OPENAI_BASE_URL", rest, &key), format!("https://azure.example/openai{rest}"));
    assert_eq!(target(&named, "OPENAI_BASE_URL", "/models", &[]), "https://named.example/models");
    let both = Route::online(None, &variables(&[endpoint, ("OPENAI_BASE_URL", "https://held.example")]));
    assert_eq!(target(&both, "OPENAI_BASE_URL", rest, &key), format!("https://held.example{rest}"));
}

#[test]
fn a_signed_request_is_kept_from_aws_and_goes_to_a_stand_in() {
    let signed =
        [("authorization", "AWS4-HMAC-SHA256 Credential=AKIA/20261231/us-east-1/bedrock/aws4_request")];
    let to = |url| {
        let routes = Route::online(Some((Dialect::BedrockConverse, url)), &Variables::new());
        target(&routes, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "/model/m/converse", &signed)
    };
    assert!(
        to("https://bedrock-runtime.us-east-1.amazonaws.com")
            .contains("its signature covers the proxy's address")
    );
    assert_eq!(to("http://localhost:4566"), "http://localhost:4566/model/m/converse");
}

#[test]
fn claude_is_known_at_a_clouds_address_and_other_models_are_not() {
    let body =
        r#"{"anthropic_version":"v","max_tokens":9,"messages":[{"role":"user","content":"Tide? \ud83d"}]}"#;
    let vertex = "/projects/p/locations/global/publishers";
    for (path, model, delivery) in [
        (format!("{vertex}/anthropic/models/claude-opus-5:rawPredict"), "claude-opus-5", Delivery::Whole),
        ("/model/us.anthropic.claude-v1%3A0/invoke".into(), "us.anthropic.claude-v1:0", Delivery::Whole),
        ("/model/anthropic.claude/invoke-with-response-stream".into(), "anthropic.claude", Delivery::Chunks),
    ] {
        let request = Received::read(&path, body, Secrets::OF_RECORDING, &Models::with(&[])).unwrap();
        assert_eq!((&*request.request.setup.model, request.delivery), (model, delivery));
        let written = request.answer(&calling(&["{}"]), "a1", 1).unwrap().0;
        assert_eq!(decoded(Dialect::Anthropic, written).calls().count(), 1);
    }
    for path in [
        format!("{vertex}/anthropic/models/count-tokens:rawPredict"),
        format!("{vertex}/mistralai/models/mistral-large:rawPredict"),
        "/model/amazon.titan-embed-text-v2%3A0/invoke".into(),
    ] {
        assert_eq!(Received::dialect_at(&path), None, "{path}");
    }
}

#[test]
fn an_address_in_a_file_gets_only_the_keys_in_that_file() {
    let file = |url| variables(&[("OPENAI_BASE_URL", url), ("OPENAI_API_KEY", "of-the-file")]);
    let to = |files: &[Variables], headers: &[_]| {
        let routes = Outset { files: files.to_vec(), ..Outset::default() }.routes(None);
        target(&routes, "OPENAI_BASE_URL", "/responses", headers)
    };
    let (gateway, own) = ([file("https://gateway.example/v1")], [("authorization", "Bearer of-the-file")]);
    assert_eq!(to(&gateway, &own), "https://gateway.example/v1/responses");
    assert_eq!(to(&gateway, &[("authorization", OPENAI_KEY)]), "https://api.openai.com/v1/responses");
    for refusal in [
        to(&gateway, &[]),
        to(&[file("https://${HOST}/v1")], &own),
        to(&[file("https://one.example"), file("https://another.example")], &own),
    ] {
        assert!(refusal.contains("`--upstream URL`"), "{refusal}");
    }
}
