//! What a rule is, what it sees, and how it reports.

use std::cell::OnceCell;
use std::collections::HashSet;

use serde::Serialize;
use serde_json::Value;
use toolroom_dialect::pasted::Pasted;
use toolroom_json::pointer;
use toolroom_model::catalog::Dialect;
use toolroom_model::target::{ClientChange, Target, server_name};
use toolroom_model::tool::Tool;
use toolroom_project::Project;
use toolroom_schema::{Severity, cycles, kind, refs, walk};

use crate::audience::Audience;
use crate::fix::Fix;
use crate::rules::RULES;
use crate::summary::ToolSummary;
use crate::{Consequence, LintFinding, Scope};

pub(crate) const ALL: &[Dialect] = &Dialect::ALL;

/// One rule.
#[derive(Serialize)]
#[cfg_attr(feature = "codegen", derive(ts_rs::TS))]
pub struct Rule {
    pub name: &'static str,
    pub title: &'static str,
    pub reason: &'static str,
    pub source: Option<&'static str>,
    #[serde(skip)]
    pub(crate) group: Group,
    /// An input that breaks the rule and one that keeps it. After it, `× N` stands for that many copies,
    /// and `for TARGET` names the target to judge it for.
    #[serde(skip)]
    #[cfg_attr(not(test), expect(dead_code, reason = "the examples are for the docs and the tests"))]
    pub(crate) examples: [&'static str; 2],
    #[serde(skip)]
    pub(crate) check: Check,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Group {
    Provider,
    /// It is about a host or a client, by the data on that target.
    Target,
    Schema,
    Request,
    Advice(Consequence),
}

#[derive(Clone, Copy)]
pub(crate) enum Check {
    Tool(fn(&Subject, &mut Report)),
    Set(fn(&Set, &mut Report)),
}

/// One tool, as a rule sees it.
pub(crate) struct Subject<'a> {
    pub(crate) tool: &'a Tool,
    pub(crate) strict: bool,
    pub(crate) is_output: bool,
    pub(crate) prefix: &'a str,
    /// It is empty if none is named.
    pub(crate) model: &'a str,
    pub(crate) targets: &'a [Target],
    /// Every subschema with its pointer, the whole schema first.
    pub(crate) schemas: Vec<(String, &'a Value)>,
    recursive_references: OnceCell<HashSet<String>>,
    client_changes: OnceCell<Vec<(Target, &'static str, ClientChange)>>,
}

/// The tools that are switched on, as a rule about all of them sees them.
pub(crate) struct Set<'a> {
    pub(crate) project: &'a Project,
    pub(crate) scope: Scope<'a>,
    pub(crate) targets: &'a [Target],
    pub(crate) tools: Vec<(&'a Tool, &'a ToolSummary)>,
}

impl<'a> Subject<'a> {
    pub(crate) fn new(tool: &'a Tool, strict: bool, is_output: bool, audience: &'a Audience) -> Self {
        Self {
            tool,
            strict,
            is_output,
            prefix: &audience.prefix,
            model: &audience.model,
            targets: &audience.targets,
            schemas: walk::all(&tool.schema),
            recursive_references: OnceCell::new(),
            client_changes: OnceCell::new(),
        }
    }

    pub(crate) fn judge(&self, wanted: impl Fn(&Rule) -> bool) -> Vec<LintFinding> {
        let mut findings = Vec::new();
        for (position, rule) in RULES.iter().enumerate().filter(|(_, rule)| wanted(rule)) {
            // A provider's own tool has no schema of ours to judge.
            if let Check::Tool(check) = rule.check
                && self.tool.provided.is_some() == (rule.name == "provider-tool-options")
            {
                check(self, &mut Report::new(position, Some(self.tool), &mut findings));
            }
        }
        findings
    }

    /// Those of `dialects` that hold this schema to their strict subset.
    pub(crate) fn strict_on(&self, dialects: &[Dialect]) -> Vec<Dialect> {
        dialects
            .iter()
            .copied()
            .filter(|&dialect| {
                self.strict || self.is_output && toolroom_dialect::capabilities(dialect).output_is_strict
            })
            .collect()
    }

    /// Each keyword of each subschema: the subschema's pointer, the keyword and its value.
    pub(crate) fn keywords(&self) -> impl Iterator<Item = (&str, &'a str, &'a Value)> {
        self.schemas.iter().flat_map(|(at, schema)| {
            schema
                .as_object()
                .into_iter()
                .flatten()
                .map(move |(key, value)| (at.as_str(), key.as_str(), value))
        })
    }

    /// Each property of each subschema: its pointer, its name and its schema.
    pub(crate) fn properties(&self) -> impl Iterator<Item = (String, &'a str, &'a Value)> {
        let listed = self.keywords().filter(|(_, keyword, _)| *keyword == "properties");
        listed.flat_map(|(at, _, members)| {
            let members = members.as_object().into_iter().flatten();
            members.map(move |(name, schema)| {
                (pointer::join(&format!("{at}/properties"), name), name.as_str(), schema)
            })
        })
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = (&str, &'a Value)> {
        self.schemas
            .iter()
            .filter(|(_, schema)| kind::types(schema).contains(&"object"))
            .map(|(at, schema)| (at.as_str(), *schema))
    }

    /// Whether the subschema at `at` has a `$ref` that leads back to it.
    pub(crate) fn is_recursive(&self, at: &str) -> bool {
        self.recursive_references.get_or_init(|| cycles::recursive_references(&self.tool.schema)).contains(at)
    }

    /// What each client among the targets does to the tool, with the source for that.
    pub(crate) fn client_changes(&self) -> &[(Target, &'static str, ClientChange)] {
        self.client_changes.get_or_init(|| {
            let clients = self.targets.iter().filter(|_| !self.is_output);
            let known = clients.filter_map(|&target| Some((target, target.rewriting_source()?)));
            let changes = |(target, source): (Target, &'static str)| {
                let seen = target.rewrite(self.tool, server_name(self.prefix, self.tool));
                seen.changes.into_iter().map(move |change| (target, source, change))
            };
            known.flat_map(changes).collect()
        })
    }

    /// Follows the reference of `schema` if it has one, and otherwise returns `schema`.
    pub(crate) fn resolved(&self, schema: &'a Value) -> &'a Value {
        refs::target(schema, &self.tool.schema).unwrap_or(schema)
    }
}

impl Set<'_> {
    pub(crate) fn pasted(&self) -> Option<&Pasted> {
        self.scope.history.map(|history| &history.repairs.pasted)
    }

    /// It is empty if none is named.
    pub(crate) fn model(&self) -> &str {
        self.project.model.as_deref().unwrap_or_default()
    }

    /// The pasted request's dialect, if Claude is to answer it.
    pub(crate) fn pasted_for_claude(&self) -> Vec<Dialect> {
        let dialects =
            self.pasted().map(|pasted| pasted.among(&[Dialect::Anthropic, Dialect::BedrockConverse]));
        let is_claude = |dialect: &Dialect| dialect.rules_for(self.model(), None) == Some(Dialect::Anthropic);
        dialects.into_iter().flatten().filter(is_claude).collect()
    }

    /// How grave it is to break the rules of the service that defined the pasted request's dialect. Another
    /// maker's model is on a compatible server, which may be more lenient.
    pub(crate) fn severity_at_home(&self) -> Severity {
        let dialect = self.pasted().and_then(|pasted| pasted.dialect);
        let is_home =
            self.model().is_empty() || dialect.is_some_and(|dialect| dialect.is_home_of(self.model()));
        if is_home { Severity::Error } else { Severity::Warning }
    }

    /// Whether the history and the settings are meant for `dialect`. Those of a pasted request go to another only
    /// if the user has chosen targets.
    pub(crate) fn is_bound_for(&self, dialect: Dialect) -> bool {
        let has_chosen = !self.scope.targets.is_empty() || !self.project.targets.is_empty();
        has_chosen || self.pasted().and_then(|pasted| pasted.dialect).is_none_or(|own| own == dialect)
    }

    /// The tools that have not silenced `rule`.
    pub(crate) fn heeding(&self, rule: &Rule) -> impl Iterator<Item = &(&Tool, &ToolSummary)> {
        self.tools.iter().filter(move |(tool, _)| !tool.silenced.iter().any(|name| name == rule.name))
    }

    pub(crate) fn custom(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().map(|(tool, _)| *tool).filter(|tool| tool.provided.is_none())
    }
}

/// Collects one rule's findings.
pub(crate) struct Report<'a> {
    /// The rule's position in the list of rules.
    position: usize,
    tool: Option<&'a Tool>,
    findings: &'a mut Vec<LintFinding>,
}

/// Adds details to the finding that was just reported. It does nothing if that finding concerned no dialect.
pub(crate) struct FindingBuilder<'a>(Option<&'a mut LintFinding>);

impl<'a> Report<'a> {
    pub(crate) fn new(position: usize, tool: Option<&'a Tool>, findings: &'a mut Vec<LintFinding>) -> Self {
        Self { position, tool, findings }
    }

    /// Lets a rule about all the tools report on one of them, unless that tool has silenced the rule.
    pub(crate) fn about<'b>(&'b mut self, tool: &'b Tool) -> Option<Report<'b>> {
        let is_enabled = !tool.silenced.iter().any(|rule| rule == RULES[self.position].name);
        is_enabled.then_some(Report { position: self.position, tool: Some(tool), findings: self.findings })
    }

    /// `at` is a pointer into the schema, or nothing where the finding is not about the schema.
    pub(crate) fn add<'p>(
        &mut self,
        severity: Severity,
        dialects: &[Dialect],
        at: impl Into<Option<&'p str>>,
        message: impl ToString,
    ) -> FindingBuilder<'_> {
        if dialects.is_empty() {
            return FindingBuilder(None);
        }
        let finding = self.push(severity, at.into(), message.to_string());
        finding.dialects = dialects.to_vec();
        FindingBuilder(Some(finding))
    }

    /// Reports what one host or client does, by a `source` of its own.
    pub(crate) fn for_target(
        &mut self,
        target: Target,
        severity: Severity,
        source: &'static str,
        at: Option<&str>,
        message: String,
    ) -> FindingBuilder<'_> {
        let finding = self.push(severity, at, message);
        (finding.targets, finding.source) = (vec![target], Some(source));
        FindingBuilder(Some(finding))
    }

    fn push(&mut self, severity: Severity, at: Option<&str>, message: String) -> &mut LintFinding {
        let rule = RULES[self.position];
        self.findings.push_mut(LintFinding {
            rule: rule.name,
            position: self.position,
            severity,
            consequence: match (severity, rule.group) {
                (Severity::Error, _) | (Severity::Warning, Group::Provider | Group::Request) => {
                    Consequence::Refused
                }
                (_, Group::Advice(consequence)) => consequence,
                (Severity::Warning, _) => Consequence::Meaning,
                (Severity::Advice, _) => Consequence::Style,
            },
            tool: self.tool.map(|tool| tool.name.clone()),
            tool_id: self.tool.map(|tool| tool.id),
            pointer: at.map(str::to_owned),
            place: None,
            dialects: Vec::new(),
            targets: Vec::new(),
            message,
            rewritten: Vec::new(),
            source: rule.source,
            fixes: Vec::new(),
            other: None,
            spares: None,
            wants_description: false,
            follows_maker: rule.group == Group::Provider,
        })
    }

    pub(crate) fn error<'p>(
        &mut self,
        dialects: &[Dialect],
        at: impl Into<Option<&'p str>>,
        message: impl ToString,
    ) -> FindingBuilder<'_> {
        self.add(Severity::Error, dialects, at, message)
    }

    pub(crate) fn warning<'p>(
        &mut self,
        dialects: &[Dialect],
        at: impl Into<Option<&'p str>>,
        message: impl ToString,
    ) -> FindingBuilder<'_> {
        self.add(Severity::Warning, dialects, at, message)
    }

    pub(crate) fn advice<'p>(
        &mut self,
        at: impl Into<Option<&'p str>>,
        message: impl ToString,
    ) -> FindingBuilder<'_> {
        self.add(Severity::Advice, ALL, at, message)
    }
}

impl FindingBuilder<'_> {
    pub(crate) fn fix(mut self, fix: impl Into<Option<Fix>>) -> Self {
        if let (Some(finding), Some(fix)) = (&mut self.0, fix.into()) {
            finding.fixes.push(fix);
        }
        self
    }

    pub(crate) fn sparing(mut self, dialect: Option<Dialect>) -> Self {
        self.0.iter_mut().for_each(|finding| finding.spares = dialect);
        self
    }

    /// Overrides the consequence that follows from the rule's group.
    pub(crate) fn leading_to(mut self, consequence: Consequence) -> Self {
        self.0.iter_mut().for_each(|finding| finding.consequence = consequence);
        self
    }

    /// Names its place outside the tool's schema, such as a block of the pasted request.
    pub(crate) fn at_place(mut self, path: &str) {
        self.0.iter_mut().for_each(|finding| finding.place = Some(path.to_owned()));
    }

    pub(crate) fn wanting_description(mut self) {
        self.0.iter_mut().for_each(|finding| finding.wants_description = true);
    }

    pub(crate) fn with_other_tool(mut self, other: &Tool) {
        self.0.iter_mut().for_each(|finding| finding.other = Some(other.id));
    }
}
