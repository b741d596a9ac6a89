//! Reads YAML as JSON.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::granit_parser::ErrorKind as ScanErrorKind;
use serde_saphyr::{Error as YamlError, ExternalMessageSource};
use toolroom_json::{Error, ErrorKind, Json, limits};

pub(super) fn read(text: &str) -> Result<Json, Error> {
    // In YAML 1.2 `no` and `y` are words. An alias may not blow the document up.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        ignore_binary_tag_for_string: true,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: limits::EXPANDED_NODES },
        budget: serde_saphyr::budget! {
            max_depth: limits::NESTING,
            max_nodes: limits::FILE_BYTES,
            max_events: limits::FILE_BYTES,
            enforce_alias_anchor_ratio: false,
        },
    };
    let Node(json) = serde_saphyr::from_str_with_options(text, options).map_err(|error| explain(&error))?;
    Ok(json)
}

/// Names a limit in Toolroom's terms, and not in the parser's.
fn explain(error: &YamlError) -> Error {
    let too_deep = format!("Nesting passes the limit of {} levels", limits::NESTING);
    let cause = match error.original_error() {
        YamlError::Budget { breach: BudgetBreach::Depth { .. }, .. } => too_deep,
        YamlError::ExternalMessage { source, .. } if matches!(&**source, ExternalMessageSource::Parser(scan) if *scan.kind() == ScanErrorKind::RecursionLimitExceeded) => {
            too_deep
        }
        YamlError::AliasReplayLimitExceeded { .. } => {
            "The aliases expand past the limit of 100,000 events".to_owned()
        }
        _ => return Error::new(format!("It is neither JSON nor YAML: {error}")),
    };
    let over_limit = Error::of(ErrorKind::OverLimit, cause);
    match error.location() {
        Some(at) => over_limit.at(at.line() as usize, Some(at.column() as usize)),
        None => over_limit,
    }
}

/// Any YAML value. Unlike `serde_json::Value`, it takes an integer that is too large for 64 bits.
struct Node(Json);

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor).map(Self)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Json;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_none<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Json, E> {
        Ok(flag.into())
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Json, E> {
        self.visit_i128(number.into())
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Json, E> {
        self.visit_u128(number.into())
    }

    fn visit_i128<E>(self, number: i128) -> Result<Json, E> {
        Ok(Json::Number(number.to_string()))
    }

    fn visit_u128<E>(self, number: u128) -> Result<Json, E> {
        Ok(Json::Number(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json, E> {
        Ok(Json::from(&serde_json::Value::from(number)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.map(|item| item.map(|Node(item)| item)).collect::<Result<_, _>>().map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Json, A::Error> {
        let members = std::iter::from_fn(|| members.next_entry().transpose());
        members
            .map(|member| member.map(|(key, Node(value))| (key, value)))
            .collect::<Result<_, _>>()
            .map(Json::Object)
    }
}
