//! The rules, in the order of the docs and of equally grave findings. Each is one file.

use crate::Rule;

mod array_without_items;
mod cache_point;
mod call_id;
mod call_name;
mod client_drops_descriptions;
mod client_rewrite;
mod destructive_in_parallel;
mod dropped_keywords;
mod duplicate_name;
mod empty_content;
mod empty_description;
mod enum_in_prose;
mod fixed_knowledge;
mod gemini_empty_enum;
mod gemini_format;
mod gemini_ignores;
mod gemini_list_bounds;
mod gemini_parameters;
mod gemini_reference;
mod invalid_schema;
mod item_id;
mod item_order;
mod json_in_string;
mod missing_signature;
mod missing_type;
mod misspelt_keyword;
mod named_like_provider_tool;
mod object_without_properties;
mod output_schema;
mod overlapping_tools;
mod parameter_name;
mod provider_tool_options;
mod repeated_call_id;
mod repeated_value;
mod request_setting;
mod request_shape;
mod required_names_nothing;
mod required_with_default;
mod result_order;
mod root_combinator;
mod root_not_object;
mod schema_draft;
mod schema_field;
mod secret_parameter;
mod split_results;
mod strict_format;
mod strict_keyword;
mod strict_nullable;
mod strict_open_object;
mod strict_optional;
mod strict_pattern;
mod strict_reference;
mod strict_request_size;
mod strict_size;
mod strict_union;
mod target_limit;
mod target_request_limit;
mod too_many_tools;
pub(crate) mod tool_count;
mod tool_name;
mod tools_left_out;
mod undescribed_parameter;
mod unicode_pattern;
mod unpaired_call;
mod unsatisfiable;
mod unused_definitions;
mod vague_description;
mod value_fails_schema;

pub(crate) static RULES: &[&Rule] = &[
    &tool_name::RULE,
    &duplicate_name::RULE,
    &schema_field::RULE,
    &parameter_name::RULE,
    &root_not_object::RULE,
    &root_combinator::RULE,
    &schema_draft::RULE,
    &object_without_properties::RULE,
    &unicode_pattern::RULE,
    &empty_description::RULE,
    &array_without_items::RULE,
    &missing_type::RULE,
    &strict_open_object::RULE,
    &strict_optional::RULE,
    &strict_keyword::RULE,
    &strict_format::RULE,
    &strict_pattern::RULE,
    &strict_reference::RULE,
    &strict_union::RULE,
    &strict_nullable::RULE,
    &strict_size::RULE,
    &strict_request_size::RULE,
    &tool_count::RULE,
    &gemini_parameters::RULE,
    &gemini_reference::RULE,
    &gemini_ignores::RULE,
    &gemini_format::RULE,
    &gemini_empty_enum::RULE,
    &gemini_list_bounds::RULE,
    &client_drops_descriptions::RULE,
    &client_rewrite::RULE,
    &target_limit::RULE,
    &target_request_limit::RULE,
    &dropped_keywords::RULE,
    &provider_tool_options::RULE,
    &invalid_schema::RULE,
    &unsatisfiable::RULE,
    &output_schema::RULE,
    &repeated_value::RULE,
    &misspelt_keyword::RULE,
    &required_names_nothing::RULE,
    &value_fails_schema::RULE,
    &request_shape::RULE,
    &item_order::RULE,
    &unpaired_call::RULE,
    &split_results::RULE,
    &result_order::RULE,
    &empty_content::RULE,
    &call_id::RULE,
    &call_name::RULE,
    &item_id::RULE,
    &repeated_call_id::RULE,
    &missing_signature::RULE,
    &tools_left_out::RULE,
    &cache_point::RULE,
    &request_setting::RULE,
    &secret_parameter::RULE,
    &json_in_string::RULE,
    &required_with_default::RULE,
    &enum_in_prose::RULE,
    &undescribed_parameter::RULE,
    &vague_description::RULE,
    &overlapping_tools::RULE,
    &unused_definitions::RULE,
    &too_many_tools::RULE,
    &fixed_knowledge::RULE,
    &named_like_provider_tool::RULE,
    &destructive_in_parallel::RULE,
];

/// The imports and helpers that most rules use.
mod prelude {
    pub(crate) use serde_json::{Map, Value, json};
    pub(crate) use toolroom_json::names::words;
    pub(crate) use toolroom_json::{names, pointer};
    pub(crate) use toolroom_model::catalog::Dialect;
    use toolroom_model::target::{Limit, Outcome, Target};
    pub(crate) use toolroom_model::tool::Tool;
    pub(crate) use toolroom_schema::{SchemaEdit, kind, refs, rename_key, walk};

    pub(crate) use crate::Consequence;
    pub(crate) use crate::fix::{Effect, Fix, FixKind};
    pub(crate) use crate::rule::{ALL, Check, Group, Report, Rule, Set, Subject};
    pub(crate) use crate::words::{is_placeholder, is_vague, is_word_in};

    pub(crate) const CLAUDE: &[Dialect] = &[Dialect::Anthropic];
    pub(crate) const OPENAI: &[Dialect] = &[Dialect::OpenaiResponses, Dialect::OpenaiChat];
    pub(crate) const BEDROCK: &[Dialect] = &[Dialect::BedrockConverse];
    pub(crate) const GOOGLE: &[Dialect] = &[Dialect::GoogleInteractions, Dialect::GoogleGenerate];

    /// Each limit of each of `targets`.
    pub(crate) fn limits(targets: &[Target]) -> impl Iterator<Item = (Target, &'static Limit)> {
        targets.iter().flat_map(|&target| target.limits().iter().map(move |limit| (target, limit)))
    }

    pub(crate) fn consequence_of(limit: &Limit) -> Consequence {
        if limit.outcome == Outcome::Degraded { Consequence::Meaning } else { Consequence::Refused }
    }

    /// Groups the dialects by their message, so that each message is reported once.
    pub(crate) fn by_message<M: PartialEq>(
        found: impl Iterator<Item = (M, Dialect)>,
    ) -> Vec<(M, Vec<Dialect>)> {
        let mut grouped: Vec<(M, Vec<Dialect>)> = Vec::new();
        for (message, dialect) in found {
            match grouped.iter_mut().find(|(known, _)| *known == message) {
                Some((_, dialects)) => dialects.push(dialect),
                None => grouped.push((message, vec![dialect])),
            }
        }
        grouped
    }
}
