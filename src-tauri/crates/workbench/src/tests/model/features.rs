//! The model's acts that involve something outside the window: an agent, a source, a server, or a model under test.
//! Each waits until its work has ended and is saved.

use super::super::loopback::{AgentRequest, Loopback, tide};
use super::super::{agents, servers, sources};
use super::*;

/// The far ends, which all seeds share.
pub(super) struct Outside {
    model: Loopback,
    server: Loopback,
    listed: Arc<Mutex<Value>>,
}

impl Outside {
    pub(super) fn new() -> Self {
        let listed = Arc::<Mutex<Value>>::default();
        let server = Loopback::mcp(listed.clone(), json!({"content": [{"type": "text", "text": "At six."}]}));
        Self { model: Loopback::model(), server, listed }
    }
}

impl Model<'_> {
    pub(super) fn use_feature(mut self) -> Self {
        match self.random.u8(..6) {
            0 | 1 => self = self.answer_agent(),
            2 => self.follow_source(),
            3 => self.use_server(),
            4 => self.run_checks(),
            _ => self.use_writer(),
        }
        self.leave();
        self.window.workbench.flush().unwrap();
        self
    }

    /// Whatever the user does meanwhile, the agent gets the text that its conversation shows.
    fn answer_agent(mut self) -> Self {
        let play = self.random.bool();
        agents::connect(&self.window, &self.outside.model, "everyStep", play);
        let question = [json!({"role": "user", "content": self.marker()})];
        let mut request = AgentRequest::send(&self.window, &question);
        let go_on = |window: &TestWindow| agents::press(window, json!({"type": "continue"}));
        assert_eq!(go_on(&self.window), None);
        self.window.wait_until(|| self.window.view("/agent/waiting/0/on") != "provider");
        for _ in 0..self.random.u8(..6) {
            let choice = self.random.u8(..ACTS_WITHIN_A_PROJECT);
            self = self.act(choice);
        }
        let show =
            json!({"type": "showConversation", "id": self.window.view("/agent/waiting/0/conversation")});
        self.window.send(json!({"type": "showView", "view": "step"}));
        self.window.send(show);
        assert_eq!(self.window.view("/agent/waiting/0/isBeingWritten"), true);
        if self.window.view("/step/composer/text") == "" {
            let marker = self.marker();
            self.window.write(&marker);
        }
        let text = self.window.view("/step/composer/text");
        if !play && self.random.bool() {
            request.give_up(&self.window);
            request = AgentRequest::send(&self.window, &question);
        }
        assert_eq!(go_on(&self.window), None);
        assert_eq!(request.reply(&self.window)["content"], text);
        self
    }

    fn follow_source(&mut self) {
        let (marker, known) = (self.marker(), self.window.view("/sources/all/0/writeTo"));
        let path = known
            .as_str()
            .map_or_else(|| self.window.home.join(format!("{}.json", self.written)), PathBuf::from);
        let mut tool = tide(&marker, "input_schema");
        tool["name"] = format!("tool_{}", path.file_stem().unwrap().display()).into();
        fs::write(&path, json!([tool]).to_string()).unwrap();
        if known.is_null() {
            self.window.send(json!({"type": "design", "intent": {"type": "importFile", "path": path}}));
            sources::pick(&self.window);
        } else {
            sources::refresh(&self.window);
        }
        assert!(self.shown().contains(&marker));
        self.window.send(json!({"type": "preview", "of": null}));
        if self.random.u8(..4) == 0 {
            sources::send(
                &self.window,
                json!({"type": "forget", "name": self.window.view("/sources/all/0/name")}),
            );
        }
    }

    fn use_server(&mut self) {
        let marker = self.marker();
        let mut tool = tide(&marker, "inputSchema");
        tool["name"] = "on_server".into();
        *self.outside.listed.lock() = json!([tool]);
        if self.window.view("/mcp/servers/0").is_null() {
            servers::add(&self.window, &self.outside.server);
        }
        servers::load(&self.window);
        assert!(self.shown().contains(&marker));
        let tool = self.window.session().project.document.project.tool_named("on_server").unwrap().id;
        self.window.step(json!({"type": "stepWithCall", "tool": tool}));
        self.window.send(json!({"type": "server", "intent": {"type": "run", "call": 0}}));
        self.window.wait_until(|| self.window.session().project.remote.calls.is_empty());
        assert!(self.window.view("/step/turns").to_string().contains("At six."));
    }

    fn add_checks(&mut self, count: usize) {
        if self.window.view("/repliesFrom").is_null() {
            self.outside.model.reply_in(&self.window);
        }
        let tool = self.window.view("/sidebar/tools/0/name");
        let expected = tool.as_str().unwrap_or("no call");
        let text: String = (0..count).map(|_| format!("{} => {expected}\n", self.marker())).collect();
        self.window.send(json!({"type": "design", "intent": {"type": "project", "edit": {"type": "addChecks", "text": text}}}));
        self.window.send(json!({"type": "showView", "view": "check"}));
        self.window.wait_for_jobs();
    }

    /// Starts a job and lets it end, perhaps with a stop on the way. A job by itself changes nothing in the project.
    fn run_job(&mut self, feature: &str, start: &str) {
        let before = self.shown();
        let press = |button| self.window.attempt(json!({"type": feature, "intent": {"type": button}}));
        press(start);
        if self.random.bool() {
            press("stop");
            self.window.wait_for_jobs();
            press("resume");
        }
        self.window.wait_for_jobs();
        assert_eq!(self.shown(), before);
    }

    fn run_checks(&mut self) {
        self.add_checks(1);
        self.run_job("check", "run");
        assert_eq!(self.window.view("/check/run/open"), 0);
        self.window.send(json!({"type": "check", "intent": {"type": "open", "check": 0, "model": 0}}));
        self.window.wait_for_jobs();
    }

    fn use_writer(&mut self) {
        self.add_checks(2);
        let jobs = [
            json!({"type": "draft", "perTool": 1, "onlyUncovered": false}),
            json!({"type": "improve", "request": {"goal": "accuracy", "includeUncovered": false}}),
        ];
        self.window
            .send(json!({"type": "improve", "intent": {"type": "plan", "job": self.random.choice(jobs)}}));
        self.run_job("improve", "start");
        self.try_intent(json!({"type": "offer", "intent": {"type": "keepAll"}}));
        let tools = [self.window.view("/sidebar/tools/0/name").as_str().unwrap_or_default().to_owned()];
        self.try_intent(json!({"type": "improve", "intent": {"type": "tick", "tools": tools, "on": true}}));
        self.try_intent(json!({"type": "improve", "intent": {"type": "accept"}}));
        self.try_intent(json!({"type": "improve", "intent": {"type": "close"}}));
        self.window.wait_for_jobs();
    }
}
