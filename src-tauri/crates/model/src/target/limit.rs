//! One thing that a host or a client refuses or mishandles, as the data states it.

use std::sync::OnceLock;

use jsonschema::Validator;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use toolroom_json::pointer;
use toolroom_schema::check::{self, Draft};
use toolroom_schema::{Severity, walk};

use crate::tool::Tool;

/// One limit, with where it is known from.
#[derive(Deserialize)]
pub struct Limit {
    #[serde(flatten)]
    pub bound: Bound,
    /// The finding's message. `{found}` stands for the size or the value that breaks the limit.
    pub(super) says: String,
    pub outcome: Outcome,
    /// It rests on old or second-hand reports, so breaking it is only ever a warning.
    #[serde(default)]
    unconfirmed: bool,
    /// The page, package or report, and its date.
    pub source: String,
}

/// What happens to a tool or a request that breaks a limit.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    Refused,
    /// The client leaves the tool out of its requests.
    Omitted,
    /// It is accepted, but cut, ignored or slowed.
    Degraded,
}

/// What a limit measures.
#[derive(Deserialize)]
#[serde(tag = "on", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Bound {
    /// A tool's name, with any prefix, must match.
    Name {
        pattern: Pattern,
    },
    /// The characters of a tool's name together with its MCP server's.
    ServerAndName {
        most: usize,
    },
    DescriptionLength {
        most: usize,
    },
    /// The bytes of a tool's name, description and schema.
    ToolSize {
        most: usize,
    },
    /// The characters of a saved result.
    ResultLength {
        most: usize,
    },
    /// A tool must have one of these MCP annotations.
    Annotation {
        any_of: Vec<String>,
    },
    Subschema(Box<SubschemaTest>),
    /// A schema must be valid in this draft, whatever its `$schema` says.
    Draft {
        draft: DraftName,
    },
    /// A field of the tool's MCP form breaks the limit if it fits this JSON Schema.
    McpField {
        name: String,
        fits: Box<Test>,
    },
    /// The keywords of a parameter that reach the model.
    Keywords {
        kept: Vec<String>,
    },
    ToolCount {
        most: usize,
    },
    /// The bytes of all the tools' schemas.
    TotalSize {
        most: usize,
    },
    /// The tool choices that fail, out of `any`, `tool` and `none`.
    ToolChoice {
        failing: Vec<String>,
    },
    /// The id of each call in a history must match.
    CallId {
        pattern: Pattern,
    },
    CallsInMessage {
        most: usize,
    },
    /// A user's message directly follows a result.
    UserAfterResult,
    /// A model's turn with calls must have this field.
    FieldWithCalls {
        field: String,
    },
    /// A call has an id at all.
    AnyCallId,
    /// A message may have only these fields.
    UnknownField {
        known: Vec<String>,
    },
    /// A request has an empty list of tools, or a tool choice without tools.
    NoTools,
    /// A call's arguments are not JSON.
    MalformedArguments,
}

#[derive(Clone, Copy, Deserialize)]
pub enum DraftName {
    #[serde(rename = "draft-07")]
    Seven,
    #[serde(rename = "2020-12")]
    Latest,
}

/// Picks out the subschemas that break a limit.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SubschemaTest {
    /// Matches the subschema's pointer. Without it, every subschema is tested.
    at: Option<Pattern>,
    /// The subschema has this keyword, and the finding points there.
    keyword: Option<String>,
    /// A JSON Schema that the keyword's value fits or, without a keyword, the subschema itself.
    fits: Option<Test>,
    /// The test holds only for a schema that is sent in the field for OpenAPI's subset.
    #[serde(default)]
    only_openapi: bool,
    /// The keyword is a constraint that can be stated in the description instead.
    #[serde(default)]
    describable: bool,
}

/// A JSON Schema in the data. It is compiled when it is first needed.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Test {
    schema: Value,
    #[serde(skip)]
    compiled: OnceLock<Validator>,
}

impl Test {
    fn is_met_by(&self, value: &Value) -> bool {
        let compile = || jsonschema::draft202012::new(&self.schema).expect("built-in schemas are valid");
        self.compiled.get_or_init(compile).is_valid(value)
    }
}

/// A regular expression in the data. It is compiled when it is first needed.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Pattern {
    text: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub fn is_match(&self, text: &str) -> bool {
        self.compiled
            .get_or_init(|| Regex::new(&self.text).expect("built-in patterns are valid"))
            .is_match(text)
    }
}

/// One place where a tool breaks a limit.
pub struct Breach {
    pub message: String,
    pub pointer: Option<String>,
    /// The keyword at the pointer can be moved into the description.
    pub describable: bool,
}

impl Limit {
    pub fn severity(&self) -> Severity {
        if self.unconfirmed || self.outcome == Outcome::Degraded {
            Severity::Warning
        } else {
            Severity::Error
        }
    }

    pub fn message(&self, found: impl ToString) -> String {
        let doubt = if self.unconfirmed { ". This is unconfirmed" } else { "" };
        self.says.replace("{found}", &found.to_string()) + doubt
    }

    /// The message if `size` is over `most`.
    pub fn over(&self, size: usize, most: usize) -> Option<String> {
        (size > most).then(|| self.message(size))
    }

    /// Where `tool` breaks this limit. A limit on a whole request, or on keywords, is never broken by one tool.
    pub fn breaches(&self, tool: &Tool, prefix: &str) -> Vec<Breach> {
        let length = |text: &str| text.chars().count();
        let message = match &self.bound {
            Bound::Subschema(test) => return self.subschema_breaches(test, tool),
            Bound::Draft { draft } => return self.draft_breaches(*draft, tool),
            Bound::McpField { name, fits } => {
                let field = tool.extras.get("mcp").and_then(|fields| fields.get(name));
                field.filter(|value| !value.is_null() && fits.is_met_by(value)).map(|_| self.message(""))
            }
            Bound::Name { pattern } => Some(format!("{prefix}{}", tool.name))
                .filter(|name| !pattern.is_match(name))
                .map(|name| self.message(name)),
            Bound::ServerAndName { most } => {
                self.over(length(super::server_name(prefix, tool)) + length(&tool.name), *most)
            }
            Bound::DescriptionLength { most } => self.over(length(&tool.description), *most),
            Bound::ToolSize { most } => {
                self.over(tool.name.len() + tool.description.len() + tool.schema.to_string().len(), *most)
            }
            Bound::ResultLength { most } => {
                tool.results.iter().find_map(|saved| self.over(length(&saved.answer.text), *most))
            }
            Bound::Annotation { any_of } => {
                let extras = tool.extras_for("mcp");
                (!any_of.iter().any(|name| extras["annotations"].has(name))).then(|| self.message(""))
            }
            _ => None,
        };
        message.map(|message| Breach { message, pointer: None, describable: false }).into_iter().collect()
    }

    fn draft_breaches(&self, draft: DraftName, tool: &Tool) -> Vec<Breach> {
        let draft = match draft {
            DraftName::Seven => Draft::Draft7,
            DraftName::Latest => Draft::Draft202012,
        };
        let mistakes = check::mistakes_in(draft, &tool.schema).into_iter();
        mistakes
            .map(|mistake| Breach {
                message: self.message(mistake.message),
                pointer: Some(mistake.pointer),
                describable: false,
            })
            .collect()
    }

    fn subschema_breaches(&self, test: &SubschemaTest, tool: &Tool) -> Vec<Breach> {
        if test.only_openapi && !tool.options.openapi {
            return Vec::new();
        }
        let breach = |(at, schema): (String, &Value)| {
            let (pointer, value) = match &test.keyword {
                Some(keyword) => (pointer::join(&at, keyword), schema.get(keyword)?),
                None => (at.clone(), schema),
            };
            (test.at.as_ref().is_none_or(|pattern| pattern.is_match(&at))
                && test.fits.as_ref().is_none_or(|fits| fits.is_met_by(value)))
            .then(|| Breach {
                message: self.message(value),
                pointer: Some(pointer),
                describable: test.describable,
            })
        };
        walk::all(&tool.schema).into_iter().filter_map(breach).collect()
    }
}
