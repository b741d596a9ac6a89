//! Every figure is on the footer's scale, so trying a saving takes off what it promised.

use proptest::test_runner::{Config, TestRunner};
use toolroom_model::catalog::Dialect;
use toolroom_model::request::Part;
use toolroom_model::setup::Provider;
use toolroom_testing::shared_data;
use toolroom_tokens::Component;

use super::*;

const MEASURED_OR_NOT: [(Dialect, &str); 8] = [
    (Dialect::Anthropic, "claude-opus-5"),
    (Dialect::Anthropic, "claude-next"),
    (Dialect::OpenaiResponses, "gpt-next"),
    (Dialect::OpenaiChat, "gpt-4o"),
    (Dialect::OpenaiChat, "granite"),
    (Dialect::GoogleInteractions, "gemini-next"),
    (Dialect::GoogleGenerate, "gemini-2.5-flash"),
    (Dialect::BedrockConverse, "us.anthropic.claude-next"),
];

#[derive(Clone, Debug)]
struct Case {
    model: (Dialect, &'static str),
    /// What the provider counts, in percent of the estimate.
    percent: i64,
    is_calibrated: bool,
    /// How many rounds have been answered with usage.
    rounds: usize,
    ticked: Vec<prop::sample::Index>,
}

fn cases() -> impl Strategy<Value = Case> {
    let ticked = prop::collection::vec(any::<prop::sample::Index>(), 1..4);
    (prop::sample::select(&MEASURED_OR_NOT[..]), 70..150_i64, prop::bool::weighted(0.7), 0..3_usize, ticked)
        .prop_map(|(model, percent, is_calibrated, rounds, ticked)| Case {
            model,
            percent,
            is_calibrated,
            rounds,
            ticked,
        })
}

/// What the window holds.
struct Screen {
    case: Case,
    models: Models,
    counter: Counter,
    tree: Tree,
    cursor: Cursor,
}

impl Screen {
    fn new(project: &Project, case: Case) -> Self {
        let (models, mut counter) = (Models::with(&[]), Counter::default());
        let now =
            Arc::new(project.setup(&models, Some(Provider::speaking(case.model.0)), Some(case.model.1)));
        let rows = format!("{:#}", json!({"rows": vec![json!({"id": 1, "log": "word ".repeat(30)}); 70]}));
        let mut steps = vec![message("Tides?")];
        for round in 0..case.rounds.max(1) {
            let estimate = Counter::default().count(&Request { setup: &now, steps: &shared(&steps) }).total;
            let id = format!("call_{round}");
            let reply = Reply {
                origin: Some(now.provider.clone()),
                usage: Some(Usage { input: (estimate * case.percent / 100) as u32, ..Usage::default() }),
                ..calls(&[(&id, &project.tools[0].name, "{}")]).reply().unwrap().clone()
            };
            steps.push(Step::Reply(toolroom_dialect::link_reply(reply, &now, &[])));
            if let Some(observed) = counter.observe_reply(&shared(&steps)).filter(|_| case.is_calibrated) {
                counter.calibrations.add(observed);
            }
            steps.push(results(&[(&id, Outcome::Result, &rows)]));
        }
        let (mut tree, mut cursor, mut leaf) = (Tree::default(), Cursor::default(), 0);
        for step in steps.into_iter().take(1 + 2 * case.rounds) {
            leaf = tree.append(leaf, step);
        }
        cursor.visit(&tree, leaf);
        Self { case, models, counter, tree, cursor }
    }

    fn setup(&self, project: &Project) -> Arc<Setup> {
        let (dialect, model) = self.case.model;
        Arc::new(project.setup(&self.models, Some(Provider::speaking(dialect)), Some(model)))
    }

    fn footer(&mut self, project: &Project) -> Count {
        let setup = self.setup(project);
        self.counter.count(&Request { setup: &setup, steps: &self.cursor.history(&self.tree, &setup) })
    }

    /// The footer's total once `remedy` is tried as the window tries it, which is then undone.
    fn after(&mut self, project: &Project, remedy: &Remedy) -> i64 {
        let (mut tried, cursor) = (project.clone(), self.cursor.clone());
        apply_remedy(&mut tried, remedy, self.case.model.0).unwrap();
        if let Remedy::Trim { trimming } = remedy {
            let id = trimming.reply + 1;
            let Step::Results { mut results } = Step::clone(self.tree.step(id).unwrap()) else { panic!() };
            let answer = &mut results[trimming.call].answer;
            answer.text = trimming.trim.apply(&answer.text, run_jq).unwrap().text;
            branch_with(&mut self.cursor, &mut self.tree, id, Step::Results { results });
        }
        let total = self.footer(&tried).total;
        self.cursor = cursor;
        total
    }
}

fn assert_adds_up(total: i64, parts: &[Component]) {
    assert_eq!(parts.iter().map(|part| part.tokens).sum::<i64>(), total);
    parts
        .iter()
        .filter(|part| !part.children.is_empty())
        .for_each(|part| assert_adds_up(part.tokens, &part.children));
}

/// Gives the savings that it tried.
fn check(project: &Project, case: Case) -> Vec<Saving> {
    let ticked: HashSet<_> = case.ticked.iter().map(|index| index.get(&project.tools).id).collect();
    let mut screen = Screen::new(project, case);
    let (now, footer) = (screen.setup(project), screen.footer(project));
    let (steps, ids) = (screen.cursor.history(&screen.tree, &now), screen.tree.path(screen.cursor.at()));
    assert_adds_up(footer.total, &footer.components);
    assert_eq!(footer.accuracy.calibrated, screen.case.is_calibrated && !footer.accuracy.measured);

    // The sidebar and the table show a tool that is off, and the trimmer a result, by counts of their own.
    let (mut in_rows, counter) = (0, &mut screen.counter);
    for component in footer.components.iter() {
        match component.part {
            Some(Part::Tool(index)) => {
                assert_eq!(counter.tool(&now.tools[index], &now).unwrap().tokens, component.tokens);
                in_rows += if ticked.contains(&now.tools[index].id) { component.tokens } else { 0 };
            }
            Some(Part::Item(step, index)) => {
                if let Step::Results { results } = &*steps[step] {
                    assert_eq!(
                        counter.result(&component.name, &results[index].answer, &now).tokens,
                        component.tokens
                    );
                }
            }
            _ => {}
        }
    }

    let (request, mut memos) = (Request { setup: &now, steps: &steps }, Memos::default());
    let mut calculator = Calculator::new(&screen.models, counter, &mut memos);
    let (charges, forecast) =
        (calculator.charges(&steps, &now), calculator.forecast(&steps, &now, &now.model));
    assert_eq!(charges.last().unwrap().total, footer.total);
    assert_eq!(forecast.input, charges.iter().map(|charge| charge.total).sum::<i64>());
    assert_eq!(forecast.standing, footer.of(&[Kind::Preamble, Kind::System, Kind::Tool]));

    let tools = Vec::from_iter(ticked);
    assert_eq!(calculator.saved_without(project, &request, &tools), in_rows);
    let called = Called { tools: HashSet::from([project.tools[0].name.as_str()]), replies: 1 };
    let savings = calculator.savings(project, &request, &ids, &called);
    assert_eq!(footer.total - screen.after(project, &Remedy::SwitchOff { tools }), in_rows);
    for saving in savings.iter().filter(|saving| saving.remedy != Remedy::Cache) {
        let left = screen.after(project, &saving.remedy);
        assert_eq!(footer.total - left, saving.tokens, "{}", saving.title);
        assert!(left > 0, "{}", saving.title);
    }
    savings
}

/// Gives the kinds of remedy that were tried.
fn check_cases(project: &Project, count: u32) -> HashSet<std::mem::Discriminant<Remedy>> {
    let tried = std::cell::RefCell::new(HashSet::new());
    let outcome =
        TestRunner::new(Config { cases: count, max_shrink_iters: 0, ..seeded() }).run(&cases(), |case| {
            tried
                .borrow_mut()
                .extend(check(project, case).iter().map(|saving| std::mem::discriminant(&saving.remedy)));
            Ok(())
        });
    outcome.unwrap();
    tried.into_inner()
}

#[test]
fn trying_a_saving_takes_off_what_it_promised() {
    let tool = |n: usize| {
        let port = json!({"type": "string", "title": "Port", "description": "The port. Hull is one."});
        json!({
            "name": format!("tool_{n}"),
            "description": format!("Reads gauge {n}{}. Ask the harbour master before you use it.", " again".repeat(n)),
            "input_schema": {"type": "object", "properties": {"port": port}},
        })
    };
    let project = import(&json!(Vec::from_iter((0..14).map(tool))).to_string(), None).unwrap().project;
    // Noise, padding, switching off, deferring, the cache and trims.
    assert_eq!(check_cases(&project, 64).len(), 6);
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn so_it_does_with_real_servers_tools() {
    for server in ["github", "notion"] {
        let text = std::fs::read_to_string(shared_data(&format!("tools/mcp-{server}.json"))).unwrap();
        assert!(check_cases(&import(&text, None).unwrap().project, 8).len() >= 3, "{server}");
    }
}
