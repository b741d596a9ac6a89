//! Runs of checks and the writer's jobs, against a provider on loopback.

use super::loopback::Loopback;
use super::*;

/// What `claude-opus-5` bills for the usage that every reply reports.
const REPLY_COST: f64 = (400.0 * 5.0 + 50.0 * 25.0) / 1e6;

/// Gives the blocks of the reply to a request, or none to leave it unanswered.
type Answer = dyn Fn(&Value) -> Option<Value> + Send + Sync;

struct Provider {
    server: Loopback,
    answer: Arc<Mutex<Box<Answer>>>,
}

impl Provider {
    fn new(answer: impl Fn(&Value) -> Option<Value> + Send + Sync + 'static) -> Self {
        let answer = Arc::new(Mutex::new(Box::new(answer) as Box<Answer>));
        let current = answer.clone();
        let server = Loopback::new(move |request| {
            let content = current.lock()(request)?;
            let stop = if content[0]["type"] == "tool_use" { "tool_use" } else { "end_turn" };
            Some(
                json!({"content": content, "stop_reason": stop, "usage": {"input_tokens": 400, "output_tokens": 50}}),
            )
        });
        Self { server, answer }
    }

    fn answer_with(&self, answer: impl Fn(&Value) -> Option<Value> + Send + Sync + 'static) {
        *self.answer.lock() = Box::new(answer);
    }

    fn requests(&self) -> usize {
        self.server.requests.lock().len()
    }
}

fn says(text: impl ToString) -> Option<Value> {
    Some(json!([{"type": "text", "text": text.to_string()}]))
}

fn calls_first_tool(request: &Value) -> Option<Value> {
    Some(
        json!([{"type": "tool_use", "id": "c", "name": request["tools"][0]["name"], "input": {"port": "Hull"}}]),
    )
}

/// As the writer it describes the tool, and as the model it calls the tool only once it is described so.
fn learns(request: &Value) -> Option<Value> {
    match request["tools"][0]["description"].as_str() {
        Some("High water.") => calls_first_tool(request),
        Some(_) => says("No idea."),
        None => says(
            json!({"description": "High water.", "plain": [{"prompt": "Flood at Hull?", "arguments": "{}"}]}),
        ),
    }
}

/// A window in the Check view of a project with one tool, and `count` checks that expect the same.
fn checking(provider: &Provider, count: usize, expect: &str) -> TestWindow {
    let window = TestWindow::new();
    let checks =
        Vec::from_iter((0..count).map(|n| json!({"prompt": format!("Tide {n}?"), "expect": expect})));
    let tool = json!({"name": "get_tide", "description": "Unclear.", "schema": {"type": "object", "properties": {"port": {}}}});
    let project = json!({"format": 1, "settings": {"outputLimit": 60}, "tools": [tool], "checks": checks});
    let folder = window.home.join("tides");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("toolroom.json"), project.to_string()).unwrap();
    window.project(json!({"type": "open", "path": folder}));
    window.connect("test", provider);
    window.send(json!({"type": "connection", "intent": {"type": "setRepliesFrom", "id": "test"}}));
    window.configure(json!({"repeats": 1, "concurrency": 1}));
    window.send(json!({"type": "showView", "view": "check"}));
    window
}

impl TestWindow {
    fn connect(&self, name: &str, provider: &Provider) {
        let connection = json!({"id": "", "name": name, "host": "compatible", "dialect": "anthropic", "key": {"in": "none"},
            "baseUrl": provider.server.url, "token": false, "stream": false, "timeoutSeconds": 60});
        self.send(json!({"type": "connection", "intent": {"type": "save", "connection": connection, "test": false}}));
    }

    fn configure(&self, changes: Value) {
        let mut checking = json!(self.session().app.preferences().checking);
        json_patch::merge(&mut checking, &changes);
        self.send(json!({"type": "check", "intent": {"type": "configure", "checking": checking}}));
    }

    fn press(&self, feature: &str, button: &str) {
        self.send(json!({"type": feature, "intent": {"type": button}}));
    }

    /// Waits until no run, job or work on their files is left.
    pub(super) fn wait_for_jobs(&self) {
        self.wait_until(|| {
            let project = &self.session().project;
            project.checks.running.is_none()
                && project.writer.running.is_none()
                && !project.checks.files.are_busy()
        });
    }

    /// Gives the notices that came of the jobs.
    fn idle(&self) -> String {
        self.wait_for_jobs();
        self.send(json!({"type": "sync"})).notices.join("\n")
    }

    fn finish(&self, feature: &str, button: &str) -> String {
        self.press(feature, button);
        self.idle()
    }

    /// Presses Stop once the provider has had so many requests.
    fn stop_at(&self, feature: &str, provider: &Provider, requests: usize) -> String {
        self.wait_until(|| provider.requests() == requests);
        self.finish(feature, "stop")
    }

    fn plan(&self, job: Value) {
        self.send(json!({"type": "improve", "intent": {"type": "plan", "job": job}}));
    }

    fn plan_improvement(&self, goal: &str) {
        self.plan(json!({"type": "improve", "request": {"goal": goal, "includeUncovered": false}}));
    }

    fn edit_tool(&self, edit: Value) {
        let tool = self.session().project.document.project.tools[0].id;
        self.send(json!({"type": "design", "intent": {"type": "project", "edit": {"type": "tool", "tool": tool, "edit": edit}}}));
        self.send(json!({"type": "showView", "view": "check"}));
    }
}

#[test]
fn a_run_is_compared_through_renames_and_can_be_pinned_shown_and_opened() {
    let provider = Provider::new(calls_first_tool);
    let window = checking(&provider, 6, "get_tide(port = Hull)");
    window.finish("check", "run");
    window.edit_tool(json!({"type": "rename", "name": "tide"}));
    window.edit_tool(
        json!({"type": "schema", "edit": {"type": "rename", "at": "/properties/port", "name": "harbour"}}),
    );
    assert_eq!(window.view("/check/rows/5/cells/1/0/passed"), 1);
    window.finish("check", "run");
    let comparison = window.view("/check/run/comparison/1");
    assert_eq!((&comparison["shifts"][0]["verdict"], &comparison["leftOut"]), (&json!("worse"), &json!([])));

    window.send(json!({"type": "check", "intent": {"type": "pin", "run": 1}}));
    window.finish("check", "run");
    let window = window.restarted();
    window.view("");
    window.idle();
    assert_eq!([window.view("/check/run/number"), window.view("/check/run/comparison/0")], [3, 1]);
    window.send(json!({"type": "check", "intent": {"type": "show", "run": 2}}));
    window.idle();
    window.send(json!({"type": "check", "intent": {"type": "open", "check": 4, "model": 0}}));
    assert!(window.idle().contains("`harbour` is left out"));
    assert!(window.view("/step/turns").to_string().contains("Tide 4?"));
}

#[test]
fn a_run_that_was_stopped_at_once_is_not_what_the_next_is_compared_with() {
    let provider = Provider::new(calls_first_tool);
    let window = checking(&provider, 2, "get_tide");
    window.finish("check", "run");
    window.press("check", "run");
    let again = window.attempt(json!({"type": "check", "intent": {"type": "run"}}));
    assert_eq!(again.refusal.as_deref(), Some("The checks are already running"));
    window.finish("check", "stop");
    assert_eq!([window.view("/check/run/number"), window.view("/check/run/open")], [2, 2]);
    window.finish("check", "run");
    assert_eq!([window.view("/check/run/number"), window.view("/check/run/comparison/0")], [3, 1]);
}

#[test]
fn the_cap_counts_the_requests_that_a_stop_left_unanswered() {
    let provider = Provider::new(|_| None);
    let mut window = checking(&provider, 20, "get_tide");
    let cap = 10.0 * REPLY_COST;
    window.configure(json!({"cap": cap}));
    window.press("check", "run");
    for requests in 1..=3 {
        window.stop_at("check", &provider, requests);
        if requests == 3 {
            provider.answer_with(calls_first_tool);
            window.configure(json!({"cap": null}));
        }
        window = window.restarted();
        window.view("");
        window.idle();
        window.press("check", "resume");
    }
    window.idle();
    assert!(window.view("/check/run/halted").as_str().unwrap().contains("spending cap"));
    assert!(window.view("/check/run/setAside").is_string());
    assert!(provider.requests() > 3 && provider.requests() as f64 * REPLY_COST <= cap);
}

#[test]
fn resuming_does_not_pay_for_a_trial_that_cannot_be_graded() {
    let provider = Provider::new(calls_first_tool);
    let window = checking(&provider, 2, "get_tide; answer six");
    window.finish("check", "run");
    assert_eq!(
        ["done", "graded", "open"].map(|count| window.view(&format!("/check/run/{count}"))),
        [2, 0, 0]
    );
    window.finish("check", "resume");
    assert_eq!(provider.requests(), 2);
}

#[test]
fn nothing_goes_to_another_connection_when_the_chosen_one_is_deleted() {
    let (other, chosen) = (Provider::new(calls_first_tool), Provider::new(|_| None));
    let window = checking(&other, 4, "get_tide");
    window.connect("chosen", &chosen);
    let choice = json!({"connection": "chosen"});
    window.configure(json!({"targets": [choice], "writer": choice}));
    window.press("check", "run");
    window.stop_at("check", &chosen, 1);
    window.send(json!({"type": "connection", "intent": {"type": "delete", "id": "chosen"}}));
    let mut renamed = json!(window.session().app.preferences().connections[0]);
    renamed["name"] = json!("chosen");
    window.send(
        json!({"type": "connection", "intent": {"type": "save", "connection": renamed, "test": false}}),
    );

    assert!(window.finish("check", "resume").contains("which your settings do not have"));
    let refusal =
        |feature, button| window.attempt(json!({"type": feature, "intent": {"type": button}})).refusal;
    assert!(refusal("check", "run").unwrap().contains("was deleted"));
    window.plan(json!({"type": "draft", "perTool": 2, "onlyUncovered": false}));
    assert!(refusal("improve", "start").unwrap().contains("was deleted"));
    assert_eq!(other.requests(), 0);
}

#[test]
fn an_intent_leaves_the_files_of_runs_to_the_background() {
    let provider = Provider::new(learns);
    let window = checking(&provider, 5, "get_tide");
    window.press("check", "run");
    window.send(json!({"type": "check", "intent": {"type": "pin", "run": 1}}));
    window.plan_improvement("accuracy");
    window.press("improve", "start");
    assert!(!window.path("runs").exists());
    window.idle();
    assert_eq!(window.read("runs/pinned.json").trim(), "1");
}

#[test]
fn an_improvement_is_stopped_resumed_accepted_and_closed() {
    let provider = Provider::new(|_| None);
    let window = checking(&provider, 15, "get_tide");
    window.plan_improvement("accuracy");
    let most = window.figure("/check/writer/forecast/mostCost").as_f64().unwrap();
    window.press("improve", "start");
    window.stop_at("improve", &provider, 1);
    assert_eq!(
        window.view("/check/writer/improvement"),
        json!({"number": 1, "halted": null, "conclusion": null, "statuses": {}, "ticked": []})
    );
    assert!(window.read("runs/improve-1.jsonl").contains(&format!(r#""cap":{}"#, json!(most))));

    provider.answer_with(learns);
    window.finish("improve", "resume");
    let conclusion = window.view("/check/writer/improvement/conclusion");
    assert_eq!(conclusion["proposal"]["recommended"], true);
    assert!(conclusion["notes"].to_string().contains("may have cost up to"));
    window.press("improve", "accept");
    assert_eq!(window.session().project.document.project.tools[0].description, "High water.");
    window.send(json!({"type": "undo"}));
    assert_eq!(window.view("/check/writer/improvement/statuses/get_tide"), "open");
    window.finish("improve", "close");
    let window = window.restarted();
    window.view("");
    window.idle();
    assert_eq!(
        [window.view("/check/count"), window.view("/check/writer/improvement")],
        [json!(15), Value::Null]
    );
    window.send(json!({"type": "improve", "intent": {"type": "show", "improvement": 1}}));
    window.idle();
    window.edit_tool(json!({"type": "rename", "name": "tide_at"}));
    window.press("improve", "accept");
    assert_eq!(window.session().project.document.project.tools[0].description, "High water.");
}

#[test]
fn a_model_that_never_calls_gets_no_proposal_and_no_writer_is_paid() {
    let provider = Provider::new(learns);
    let window = checking(&provider, 10, "get_tide");
    window.plan_improvement("tokens");
    window.finish("improve", "start");
    let conclusion = window.view("/check/writer/improvement/conclusion");
    assert_eq!((&conclusion["proposal"], provider.requests()), (&Value::Null, 6));
}

#[test]
fn drafts_wait_for_review_and_drafting_keeps_to_the_cap() {
    let provider = Provider::new(learns);
    let window = checking(&provider, 0, "");
    let job = json!({"type": "draft", "perTool": 2, "onlyUncovered": false});
    window.configure(json!({"cap": 0.01}));
    window.plan(job);
    window.finish("improve", "start");
    assert!(window.view("/check/writer/stoppedDrafting/halted").to_string().contains("spending cap"));
    assert_eq!(provider.requests(), 0);
    window.configure(json!({"cap": 1}));
    assert!(window.finish("improve", "resumeDrafting").contains("Drafted 1 check"));
    assert_eq!(window.view("/check/writer/stoppedDrafting"), Value::Null);
    window.press("offer", "keepAll");
    assert_eq!(window.view("/check/rows/0/prompt"), "Flood at Hull?");
}

#[test]
fn a_resumed_drafting_follows_the_renames_of_its_tool() {
    let provider = Provider::new(learns);
    let window = checking(&provider, 0, "");
    window.configure(json!({"cap": 0.01}));
    window.plan(json!({"type": "draft", "perTool": 2, "onlyUncovered": false}));
    window.finish("improve", "start");
    for name in ["find_ebb", "find_water"] {
        let edit = json!({"type": "tool", "tool": 1, "edit": {"type": "rename", "name": name}});
        window.send(json!({"type": "design", "intent": {"type": "project", "edit": edit}}));
    }
    window.configure(json!({"cap": 1}));
    assert!(window.finish("improve", "resumeDrafting").contains("Drafted 1 check"));
    assert_eq!(window.view("/check/writer/stoppedDrafting"), Value::Null);
    assert!(window.session().project.document.offered_checks[0].expect.to_string().starts_with("find_water"));
}
