//! What should happen, and the one line of text in which it is typed and stored:
//! `get_tide(port = "Hull", day in ["mon", "tue"], note ~ "^a"), get_wind; never cancel; valid; answer "six"`, or
//! `find_port then get_tide within 3 steps`.

use std::fmt;
use std::str::FromStr;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolroom_json::{Error, Json, JsonText, bail, names, quote};
use toolroom_model::conversation::Reply;

/// More replies than this in one trial are taken for a loop.
pub const MOST_REPLIES: usize = 10;
const KEYWORDS: [&str; 4] = ["no", "never", "valid", "answer"];

/// What should happen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "codegen", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct Expect {
    /// The calls of the first reply, in any order, and no others. Absent means any.
    pub calls: Option<Vec<ExpectedCall>>,
    /// Each of the calls comes in a later reply than the one before it, and other calls may come between.
    pub in_order: bool,
    /// The calls come in the first so many replies, among any others.
    pub within: Option<usize>,
    pub never: Vec<String>,
    /// Every call fits its schema.
    pub valid: bool,
    /// Texts in the final answer, in any case.
    pub answer: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExpectedCall {
    pub tool: String,
    pub arguments: Vec<(String, Match)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Match {
    Equal(Value),
    OneOf(Vec<Value>),
    Pattern(String),
    /// One of these by BFCL's rules, which also allow no argument that is not named.
    Like(Vec<Value>),
}

impl Match {
    /// The values that it names, unless they are in BFCL's form, where an argument may also be left out.
    pub(super) fn values(&self) -> Option<&[Value]> {
        match self {
            Self::Equal(value) => Some(std::slice::from_ref(value)),
            Self::OneOf(values) => Some(values),
            Self::Pattern(_) => Some(&[]),
            Self::Like(_) => None,
        }
    }
}

impl Expect {
    /// How many requests a trial usually takes.
    pub fn usual_requests(&self) -> usize {
        let calls = self.calls.as_ref().filter(|_| self.in_order).map(Vec::len);
        calls.or(self.within.map(|most| most.min(2))).unwrap_or(1) + usize::from(!self.answer.is_empty())
    }

    /// How many requests a trial can take.
    pub fn most_requests(&self) -> usize {
        if self.answer.is_empty() { self.span().unwrap_or(1) } else { MOST_REPLIES }
    }

    /// In how many replies the calls may come. It is absent where only the first reply counts.
    pub fn span(&self) -> Option<usize> {
        self.within.or(self.in_order.then_some(MOST_REPLIES))
    }

    /// The names of the tools that must be called.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        self.calls.iter().flatten().map(|call| call.tool.as_str())
    }

    /// Without the arguments that `prompt` leaves open. Only a number or a single word that it holds is kept,
    /// since a model may rightly word anything longer in its own way.
    pub fn pinned_by(mut self, prompt: &str) -> Self {
        let words: Vec<_> =
            prompt.split_whitespace().map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
        for call in self.calls.iter_mut().flatten() {
            call.arguments.retain(|(_, wanted)| match wanted {
                Match::Equal(Value::String(text)) => !text.is_empty() && words.contains(&text.as_str()),
                Match::Equal(Value::Number(number)) => words.contains(&number.to_string().as_str()),
                _ => false,
            });
        }
        self
    }

    /// A copy in which each argument expected of `tool` has gone through `rename`, as an object of one member.
    pub(crate) fn with_arguments(&self, tool: &str, rename: &impl Fn(&Json) -> Json) -> Self {
        let mut copy = self.clone();
        let calls = copy.calls.iter_mut().flatten().filter(|call| call.tool == tool);
        for (key, wanted) in calls.flat_map(|call| &mut call.arguments) {
            let (old_key, mut any) = (key.clone(), [Value::Null]);
            let values = match wanted {
                Match::Equal(value) => std::slice::from_mut(value),
                Match::OneOf(values) => values.as_mut_slice(),
                Match::Pattern(_) | Match::Like(_) => &mut any,
            };
            for value in values {
                let renamed = rename(&Json::Object(vec![(old_key.clone(), Json::from(&*value))]));
                if let [(new_key, new_value)] = renamed.members() {
                    (*key, *value) = (new_key.clone(), new_value.to_value());
                }
            }
        }
        copy
    }

    /// One valid call to a tool, with at least these arguments, or else no call.
    pub fn calling(call: Option<(&str, &str)>) -> Result<Self, Error> {
        let Some((tool, arguments)) = call else {
            return Ok(Self { calls: Some(Vec::new()), ..Self::default() });
        };
        let given = toolroom_schema::arguments::exact_object(arguments)?.into_iter();
        let arguments = given.map(|(name, value)| (name, Match::Equal(value))).collect();
        Ok(Self {
            calls: Some(vec![ExpectedCall { tool: tool.to_owned(), arguments }]),
            valid: true,
            ..Self::default()
        })
    }

    pub(super) fn repeating(reply: &Reply) -> Self {
        let wanted = reply.calls().map(|call| {
            let given = Json::parse(&reply.setup.as_ref().map_or_else(
                || call.arguments.clone(),
                |setup| toolroom_dialect::restored_arguments(setup, call),
            ))
            .unwrap_or_default();
            ExpectedCall {
                tool: call.name.clone(),
                arguments: given
                    .members()
                    .iter()
                    .map(|(name, value)| (name.clone(), Match::Equal(value.to_value())))
                    .collect(),
            }
        });
        Self { calls: Some(wanted.collect()), valid: reply.calls().next().is_some(), ..Self::default() }
    }
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | ':' | '/')
}

fn name(text: &str) -> String {
    if !text.is_empty() && text.chars().all(is_plain) && !KEYWORDS.contains(&&*text.to_lowercase()) {
        text.to_owned()
    } else {
        quote(text)
    }
}

impl fmt::Display for ExpectedCall {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let one = |(key, wanted): &(String, Match)| format!("{} {wanted}", name(key));
        match self.arguments.iter().map(one).collect::<Vec<_>>().join(", ") {
            all if all.is_empty() => write!(out, "{}", name(&self.tool)),
            all => write!(out, "{}({all})", name(&self.tool)),
        }
    }
}

impl fmt::Display for Match {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (sign, value) = match self.clone() {
            Self::Equal(value) => ("=", value),
            Self::OneOf(values) => ("in", values.into()),
            Self::Pattern(pattern) => ("~", pattern.into()),
            Self::Like(values) => ("like", values.into()),
        };
        write!(out, "{sign} {}", Json::from(&value).spaced())
    }
}

impl fmt::Display for Expect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let calls = self.calls.iter().map(|calls| {
            if calls.is_empty() {
                "no call".to_owned()
            } else {
                let listed: Vec<_> = calls.iter().map(ExpectedCall::to_string).collect();
                let within = self.within.map(|steps| format!(" within {}", names::counted(steps, "step")));
                listed.join(if self.in_order { " then " } else { ", " }) + &within.unwrap_or_default()
            }
        });
        let never = self.never.iter().map(|tool| format!("never {}", name(tool)));
        let answer = self.answer.iter().map(|text| format!("answer {}", quote(text)));
        out.write_str(
            &calls
                .chain(never)
                .chain(self.valid.then(|| "valid".to_owned()))
                .chain(answer)
                .collect::<Vec<_>>()
                .join("; "),
        )
    }
}

impl From<Expect> for String {
    fn from(expect: Expect) -> Self {
        expect.to_string()
    }
}

impl TryFrom<String> for Expect {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl FromStr for Expect {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let (mut reader, mut expect) = (ExpectParser { rest: text.trim() }, Self::default());
        if reader.rest.is_empty() {
            bail!("Say what should happen, such as a tool's name or `no call`");
        }
        while !reader.rest.is_empty() {
            reader.clause(&mut expect)?;
            if !reader.rest.is_empty() && !reader.sign(";") {
                return reader.lacks("`;` or the end");
            }
        }
        Ok(expect)
    }
}

struct ExpectParser<'a> {
    /// It never starts with a space.
    rest: &'a str,
}

impl<'a> ExpectParser<'a> {
    fn lacks<T>(&self, what: &str) -> Result<T, Error> {
        match self.rest {
            "" => bail!("Expected {what} at the end"),
            rest => bail!("Expected {what} at `{}`", &rest[..rest.floor_char_boundary(20)]),
        }
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    fn sign(&mut self, sign: &str) -> bool {
        self.rest.starts_with(sign) && !self.take(sign.len()).is_empty()
    }

    fn word_length(&self) -> usize {
        self.rest.find(|c| !is_plain(c)).unwrap_or(self.rest.len())
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.rest[..self.word_length()].eq_ignore_ascii_case(word) && !self.take(word.len()).is_empty()
    }

    fn name(&mut self, what: &str) -> Result<String, Error> {
        match self.word_length() {
            0 if self.rest.starts_with(['"', '\'', '“']) => self.text(),
            0 => self.lacks(what),
            length => Ok(self.take(length).to_owned()),
        }
    }

    fn text(&mut self) -> Result<String, Error> {
        Ok(Json::from(&self.value()?).text_or_json())
    }

    /// JSON as people type it, or else words up to the next `,`, `)` or `;`.
    fn value(&mut self) -> Result<Value, Error> {
        if let Some((text, _)) = self.rest.strip_prefix('“').and_then(|rest| rest.split_once('”')) {
            self.take(text.len() + "“”".len());
            return Ok(text.into());
        }
        let length = if self.rest.starts_with(['"', '\'', '[', '{']) {
            balanced(self.rest)
        } else {
            self.rest.find([',', ')', ';'])
        };
        let text = self.rest[..length.unwrap_or(self.rest.len())].trim_end();
        let value = match JsonText::lenient(text) {
            Ok(source) => source
                .losses()
                .pop()
                .map_or_else(|| Ok(source.json().to_value()), |(_, loss)| Err(Error::new(loss)))?,
            Err(_) if text.is_empty() || text.starts_with(['"', '\'', '[', '{']) => {
                return self.lacks("a value in JSON");
            }
            Err(_) => text.into(),
        };
        self.take(text.len());
        Ok(value)
    }

    fn list(&mut self) -> Result<Vec<Value>, Error> {
        if !self.rest.starts_with('[') {
            return self.lacks("a list in `[` and `]`");
        }
        Ok(self.value()?.as_array().cloned().unwrap_or_default())
    }

    fn clause(&mut self, expect: &mut Expect) -> Result<(), Error> {
        if self.keyword("never") {
            expect.never.push(self.name("a tool's name")?);
        } else if self.keyword("valid") {
            expect.valid = true;
        } else if self.keyword("answer") {
            expect.answer.push(self.text()?);
        } else if expect.calls.is_some() {
            return self.lacks(
                "`never`, `valid` or `answer`, since the calls go in one list with `,` between them,",
            );
        } else if self.keyword("no") {
            expect.calls = if self.keyword("call") || self.keyword("calls") {
                Some(Vec::new())
            } else {
                self.lacks("`call`")?
            };
        } else {
            self.calls(expect)?;
        }
        Ok(())
    }

    fn calls(&mut self, expect: &mut Expect) -> Result<(), Error> {
        let mut calls = vec![self.call()?];
        while self.keyword("then") {
            expect.in_order = true;
            calls.push(self.call()?);
        }
        while !expect.in_order && self.sign(",") {
            calls.push(self.call()?);
        }
        if self.sign(",") || self.keyword("then") {
            bail!("Put either `,` or `then` between the calls, and not both");
        }
        let least = if expect.in_order { calls.len() } else { 1 };
        if least > MOST_REPLIES {
            bail!("A check can follow at most {MOST_REPLIES} steps");
        }
        if self.keyword("within") {
            let number = self.rest[..self.word_length()].parse().ok();
            let Some(steps) = number.filter(|steps| (least..=MOST_REPLIES).contains(steps)) else {
                return self.lacks(&format!("a number of steps from {least} to {MOST_REPLIES}"));
            };
            self.take(self.word_length());
            _ = self.keyword("steps") || self.keyword("step");
            expect.within = Some(steps);
        }
        expect.calls = Some(calls);
        Ok(())
    }

    fn call(&mut self) -> Result<ExpectedCall, Error> {
        let mut wanted = ExpectedCall { tool: self.name("a tool's name")?, arguments: Vec::new() };
        if self.sign("(") {
            while !self.sign(")") {
                if !wanted.arguments.is_empty() && !self.sign(",") {
                    return self.lacks("`,` or `)`");
                }
                wanted.arguments.push((self.name("an argument's name")?, self.test()?));
            }
        }
        Ok(wanted)
    }

    fn test(&mut self) -> Result<Match, Error> {
        Ok(if self.sign("==") || self.sign("=") {
            Match::Equal(self.value()?)
        } else if self.keyword("in") {
            Match::OneOf(self.list()?)
        } else if self.keyword("like") {
            Match::Like(self.list()?)
        } else if self.sign("~") {
            let pattern = self.text()?;
            Regex::new(&pattern).map_err(|_| {
                Error::new(format!("`{pattern}` is not a regular expression without lookaround"))
            })?;
            Match::Pattern(pattern)
        } else {
            self.lacks("`=`, `in` or `~`")?
        })
    }
}

/// The length of the string, list or object at the start.
fn balanced(text: &str) -> Option<usize> {
    let (mut depth, mut open_quote, mut escaped) = (0_i64, None, false);
    text.bytes()
        .position(|byte| {
            match (open_quote, byte) {
                _ if std::mem::take(&mut escaped) => {}
                (Some(_), b'\\') => escaped = true,
                (Some(open), _) if open == byte => open_quote = None,
                (None, b'"' | b'\'') => open_quote = Some(byte),
                (None, b'[' | b'{') => depth += 1,
                (None, b']' | b'}') => depth -= 1,
                _ => {}
            }
            depth == 0 && open_quote.is_none()
        })
        .map(|last| last + 1)
}
