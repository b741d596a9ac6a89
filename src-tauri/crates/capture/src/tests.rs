//! One exchange reads the same whether it is pasted, logged or seen by the proxy.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};
use toolroom_dialect::Address;
use toolroom_formats::import::import;
use toolroom_model::catalog::{Dialect, Models};
use toolroom_model::conversation::{Content, Reply, Step};
use toolroom_model::secret::Secrets;
use toolroom_model::setup::{Provider, Setup};
use toolroom_model::tool::Outcome;
use toolroom_testing::{calls, encode, message, results, tide_project};

use crate::agent::Received;

/// The steps of the one conversation in a log.
fn steps_in(log: &Value) -> Vec<Step> {
    let taken = crate::logs::tests::take(&log.to_string());
    let tree = &taken.recording.conversations()[0].tree;
    tree.steps(tree.newest()).iter().map(|step| Step::clone(step)).collect()
}

fn said(steps: &[Step]) -> Vec<Vec<String>> {
    let before = |index: usize| index.checked_sub(1).map(|before| &steps[before]);
    steps.iter().enumerate().map(|(index, step)| crate::matching::comparable(step, before(index))).collect()
}

#[test]
fn a_paste_a_har_file_and_the_proxy_agree_in_every_dialect_whole_or_streamed() {
    let models = Models::with(&[]);
    let history = [
        message("Tide?"),
        calls(&[("call_1", "get_tide", r#"{"port":"Hull"}"#)]),
        results(&[("call_1", Outcome::Result, "At six.")]),
    ];
    let reply = Reply { blocks: vec![Content::Text("Six, 潮.".into()).into()], ..Reply::default() };
    for (dialect, stream) in Dialect::ALL.into_iter().flat_map(|dialect| [(dialect, false), (dialect, true)])
    {
        let provider = Provider::speaking(dialect);
        let setup = Setup { stream, ..tide_project().setup(&models, Some(provider.clone()), None) };
        let encoded = encode(&setup, &history);
        let url = Address { provider: &provider, base_url: "", token: false }.endpoint(&setup, &encoded).url;

        let pasted = import(&encoded.body, Some(dialect)).unwrap();
        let received = Received::read(&url, &encoded.body, Secrets::OF_RECORDING, &models).unwrap();
        let (written, _) = received.answer(&reply, "1", 0).unwrap();
        let logged = steps_in(&json!({"log": {"entries": [{
            "request": {"url": url, "postData": {"text": encoded.body}},
            "response": {"status": 200, "content": {"encoding": "base64", "text": BASE64_STANDARD.encode(written.body)}},
        }]}}));

        let case = format!("{dialect}, streamed: {stream}");
        assert_eq!(said(&pasted.steps), said(&history), "{case}");
        assert_eq!(said(&received.request.history), said(&history), "{case}");
        assert_eq!(said(&logged[..3]), said(&history), "{case}");
        let logged_reply = logged[3].reply().unwrap();
        assert_eq!(logged_reply.text(), "Six, 潮.", "{case}");
        let logged_setup = logged_reply.setup.as_ref().unwrap();
        assert_eq!(logged_setup.model, received.request.setup.model, "{case}");
        assert!(logged_setup.tools[0].sends_as(&pasted.project.tools[0]), "{case}");
        assert!(received.project.sends_as(&pasted.project), "{case}");
    }
}

#[test]
fn a_logged_stream_may_have_comments_events_of_several_lines_or_no_blank_lines() {
    let delta = |text: &str| json!({"choices": [{"delta": {"content": text}}]});
    let streams = [
        format!(": ping\r\n\r\ndata: {}\r\n\r\ndata:{}\r\n\r\ndata: [DONE]", delta("At "), delta("six.")),
        format!("data: {}\ndata: {}\ndata: [DONE]\n", delta("At "), delta("six.")),
        format!("data: {}\n\ndata: [DONE]\n\n", format!("{:#}", delta("At six.")).replace('\n', "\ndata: ")),
    ];
    for stream in streams {
        let request = json!({"model": "m", "messages": [{"role": "user", "content": "Tide?"}]});
        let steps = steps_in(&json!({"request": request, "response": stream}));
        assert_eq!(steps[1].reply().unwrap().text(), "At six.", "{stream}");
    }
}
