//! A subschema as its draft reads it.

use serde_json::Value;
use toolroom_json::quote;
use toolroom_schema::{arguments, kind, refs};

/// A set of JSON's types, with a bit for each.
pub(super) type Types = u8;

pub(super) const NULL: Types = 1;
pub(super) const BOOLEAN: Types = 2;
const INTEGER: Types = 4;
/// With the bit for numbers that are not whole.
pub(super) const NUMBER: Types = INTEGER | 8;
pub(super) const STRING: Types = 16;
pub(super) const ARRAY: Types = 32;
pub(super) const OBJECT: Types = 64;
pub(super) const ANY: Types = 127;

static ANYTHING: Value = Value::Bool(true);

#[derive(Clone, Copy)]
pub(super) struct Subschema<'a> {
    pub(super) value: &'a Value,
    pub(super) root: &'a Value,
    /// 4, 6, 7, 2019 or 2020.
    draft: u16,
}

impl<'a> Subschema<'a> {
    pub(super) fn root(root: &'a Value) -> Self {
        let named = root["$schema"].as_str().unwrap_or_default();
        let drafts = [("draft-04", 4), ("draft-06", 6), ("draft-07", 7), ("2019-09", 2019)];
        let draft =
            drafts.into_iter().find(|(name, _)| named.contains(name)).map_or(2020, |(_, draft)| draft);
        Self { value: root, root, draft }
    }

    pub(super) fn inner(self, value: &'a Value) -> Self {
        Self { value, ..self }
    }

    /// A keyword's value, unless the draft ignores it here.
    pub(super) fn get(self, keyword: &str) -> Option<&'a Value> {
        let since = match keyword {
            "const" | "contains" | "propertyNames" => 6,
            "if" | "then" | "else" => 7,
            "dependentRequired" | "dependentSchemas" | "minContains" | "maxContains" => 2019,
            "unevaluatedProperties" | "unevaluatedItems" => 2019,
            "prefixItems" => 2020,
            _ => 4,
        };
        let is_beside_reference = self.draft <= 7 && keyword != "$ref" && self.value.get("$ref").is_some();
        self.value.get(keyword).filter(|_| self.draft >= since && !is_beside_reference)
    }

    pub(super) fn keywords(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let all = self.value.as_object().into_iter().flat_map(|all| all.keys());
        all.filter_map(move |keyword| Some((keyword.as_str(), self.get(keyword)?)))
    }

    /// The subschema under a keyword. One that is absent allows anything.
    pub(super) fn child(self, keyword: &str) -> Self {
        self.inner(self.get(keyword).unwrap_or(&ANYTHING))
    }

    pub(super) fn list(self, keyword: &str) -> Vec<Self> {
        self.get(keyword).and_then(Value::as_array).into_iter().flatten().map(|one| self.inner(one)).collect()
    }

    pub(super) fn map(self, keyword: &str) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let members = self.get(keyword).and_then(Value::as_object).into_iter().flatten();
        members.map(move |(name, one)| (name.as_str(), self.inner(one)))
    }

    pub(super) fn named(self, keyword: &str, name: &str) -> Option<Self> {
        Some(self.inner(self.get(keyword)?.get(name)?))
    }

    pub(super) fn target(self) -> Option<Self> {
        refs::target(self.value, self.root).map(|target| self.inner(target))
    }

    pub(super) fn requires(self, name: &str) -> bool {
        self.get("required").is_some() && kind::is_required(self.value, name)
    }

    /// The values that `const` or `enum` allows.
    pub(super) fn values(self) -> Option<&'a [Value]> {
        self.get("const").map(std::slice::from_ref).or_else(|| Some(self.get("enum")?.as_array()?))
    }

    /// The types that `type` allows, or else those of its values.
    pub(super) fn types(self) -> Types {
        match (self.get("type"), self.values()) {
            _ if *self.value == false => 0,
            (Some(_), _) => kind::types(self.value).into_iter().fold(0, |all, name| all | types_named(name)),
            (None, Some(values)) => values.iter().fold(0, |all, value| all | type_of(value)),
            (None, None) => ANY,
        }
    }

    /// The schemas of an array's first items, and that of the rest.
    pub(super) fn items(self) -> (Vec<Self>, Self) {
        match self.get("items") {
            Some(Value::Array(_)) => (self.list("items"), self.child("additionalItems")),
            _ => (self.list("prefixItems"), self.child("items")),
        }
    }

    /// Some of the schemas that a member of this name must fit.
    pub(super) fn of_member(self, name: &str) -> Vec<Self> {
        let mut found = Vec::from_iter(self.named("properties", name));
        let mut is_additional = found.is_empty();
        for (pattern, schema) in self.map("patternProperties") {
            let fits = matches(pattern, name);
            found.extend((fits == Some(true)).then_some(schema));
            is_additional &= fits == Some(false);
        }
        found.push(if is_additional { self.child("additionalProperties") } else { self.inner(&ANYTHING) });
        found
    }
}

fn types_named(name: &str) -> Types {
    match name {
        "null" => NULL,
        "boolean" => BOOLEAN,
        "integer" => INTEGER,
        "number" => NUMBER,
        "string" => STRING,
        "array" => ARRAY,
        "object" => OBJECT,
        _ => 0,
    }
}

pub(super) fn type_of(value: &Value) -> Types {
    types_named(kind::type_of(value))
}

/// Whether the validator finds `pattern` in `name`. There is no answer for a pattern that it cannot use.
pub(super) fn matches(pattern: &str, name: &str) -> Option<bool> {
    let findings = arguments::validate(&serde_json::json!({"pattern": pattern}), &quote(name));
    findings.iter().all(|finding| finding.rule != "unusable-schema").then_some(findings.is_empty())
}
