//! Random intents, checked against a model of what each project's folder should hold.
//!
//! Every text that the test writes is a marker that occurs nowhere else, so the model can tell whose it is.

mod features;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use features::Outside;
use regex::Regex;
use toolroom_model::conversation::log::Log;
use toolroom_runtime::document::{Document, Trees};

use super::*;

/// The acts with these numbers neither leave the project nor touch its files.
const ACTS_WITHIN_A_PROJECT: u8 = 14;
/// Those beyond these use a feature that reaches outside the window. That is slower, so only some seeds have them.
const ACTS_IN_THE_WINDOW: u8 = 20;
const ACTS: u8 = 24;

#[derive(Clone, Default)]
struct Expected {
    /// The markers that were written in this project, or in the one that it was copied from.
    markers: BTreeSet<String>,
    /// What the window last showed as saved.
    saved: Option<String>,
}

struct Model<'a> {
    window: TestWindow,
    outside: &'a Outside,
    projects: BTreeMap<PathBuf, Expected>,
    random: Rng,
    written: u32,
}

/// Everything of a project that is stored, as text.
fn contents(document: &Document, trees: &Trees) -> String {
    let conversations = document.conversations.iter().map(|conversation| {
        let steps = Log::default().catch_up(&conversation.title, &trees[&conversation.id]);
        format!("{} {:?}\n{steps}", conversation.id, conversation.cursor)
    });
    document.project.to_text() + &conversations.collect::<String>()
}

impl Model<'_> {
    fn current(&mut self) -> &mut Expected {
        self.projects.entry(self.window.path("")).or_default()
    }

    fn marker(&mut self) -> String {
        self.written += 1;
        let marker = format!("marker{}", self.written);
        self.current().markers.insert(marker.clone());
        marker
    }

    fn shown(&self) -> String {
        let project = &self.window.session().project;
        contents(&project.document, &project.trees)
    }

    /// Many random intents are refused, such as Advance with nothing written, and must then change nothing.
    fn try_intent(&self, intent: Value) {
        let before = self.shown();
        if self.window.attempt(intent).refusal.is_some() {
            assert_eq!(self.shown(), before);
        }
    }

    fn try_step(&self, intent: Value) {
        self.try_intent(json!({"type": "step", "intent": intent}));
    }

    /// Leaving a project saves it as it is on show.
    fn leave(&mut self) {
        self.current().saved = Some(self.shown());
    }

    fn expect_what_was_left(&mut self) {
        let shown = self.shown();
        assert_eq!(self.current().saved.as_ref().unwrap_or(&shown), &shown);
    }

    fn any_conversation(&mut self) -> Value {
        let all = self.window.view("/sidebar/conversations");
        self.random.choice(all.as_array().unwrap()).unwrap()["id"].clone()
    }

    fn act(mut self, choice: u8) -> Self {
        match choice {
            0 | 1 => {
                let marker = self.marker();
                self.window.set_system(&marker);
            }
            2..=7 => {
                let text = self.marker();
                self.try_step(json!({"type": "write", "edit": {"type": "setText", "text": text}}));
                if self.random.u8(..4) > 0 {
                    self.try_step(json!({"type": "advance"}));
                }
            }
            8 | 9 => drop(self.window.send(json!({"type": "undo"}))),
            10 => drop(self.window.send(json!({"type": "redo"}))),
            11 => {
                let step = self.random.usize(1..4);
                self.try_step(json!({"type": "retry", "step": step}));
            }
            12 => self.try_step(json!({"type": "newConversation"})),
            13 => {
                let id = self.any_conversation();
                match self.random.bool() {
                    true => drop(self.window.send(json!({"type": "showConversation", "id": id}))),
                    false => self.try_step(json!({"type": "deleteConversation", "id": id})),
                }
            }
            14 => {
                self.leave();
                let fresh = [json!({"type": "new"}), json!({"type": "openExample", "id": "weather"})];
                self.window.project(self.random.choice(fresh).unwrap());
                assert!(!self.shown().contains("marker"));
            }
            15 => {
                self.leave();
                let path = self.random.choice(self.projects.keys()).unwrap();
                self.window.project(json!({"type": "open", "path": path}));
                self.expect_what_was_left();
            }
            16 => {
                let (copied, name) = (self.current().clone(), self.marker());
                let path = self.window.home.join(name.replace("marker", "copy"));
                self.window.project(json!({"type": "saveAs", "path": path}));
                *self.current() = copied;
            }
            17 => {
                self.leave();
                self.window = self.window.restarted();
                self.expect_what_was_left();
            }
            18 => self.change_outside(),
            19 => self.window.workbench.flush().unwrap(),
            _ => self = self.use_feature(),
        }
        self
    }

    fn change_outside(&mut self) {
        let (marker, path) = (self.marker(), self.window.path("toolroom.json"));
        let mut theirs = toolroom_runtime::store::read_project(&path).unwrap().0;
        theirs.system = marker.as_str().into();
        fs::write(path, theirs.to_text()).unwrap();
        let mine = self.window.system();
        self.window.workbench.flush().unwrap();
        let keeps_mine = self.window.view("/project/saving/type") == "clash" && self.random.bool();
        self.window.project(json!({"type": "resolve", "mine": keeps_mine}));
        assert_eq!(self.window.system(), if keeps_mine { mine } else { marker });
    }

    fn check(&mut self, marker: &Regex) {
        if self.window.view("/project/saving/type") == "saved" {
            self.current().saved = Some(self.shown());
        }
        for (folder, expected) in &self.projects {
            let opened = Store::open(folder).unwrap();
            let stored = contents(&opened.document, &opened.trees);
            assert_eq!(expected.saved.as_ref().unwrap_or(&stored), &stored, "{}", folder.display());
            let foreign = marker.find_iter(&stored).find(|found| !expected.markers.contains(found.as_str()));
            assert_eq!(foreign, None, "{}", folder.display());
        }
    }
}

#[test]
fn after_any_intents_nothing_shown_as_saved_is_missing_and_no_project_has_anothers_things() {
    let marker = Regex::new(r"marker\d+").unwrap();
    let outside = &Outside::new();
    for seed in 0..12 {
        println!("seed {seed}");
        let (window, random) = (TestWindow::new(), Rng::with_seed(seed));
        let mut model = Model { window, outside, projects: BTreeMap::new(), random, written: 0 };
        for _ in 0..60 {
            model.check(&marker);
            let choice = model.random.u8(..if seed < 4 { ACTS } else { ACTS_IN_THE_WINDOW });
            model = model.act(choice);
        }
    }
}
