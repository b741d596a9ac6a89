//! Against what the providers really accepted and refused.

use toolroom_formats::import::import;
use toolroom_json::{Json, object};
use toolroom_model::catalog::Dialect;
use toolroom_model::target::Target;
use toolroom_schema::Severity;
use toolroom_testing::{records, shared_data};

use super::{judge, judge_for};
use crate::words::is_word_in;

fn errors(text: &str, dialect: Dialect) -> Vec<String> {
    let findings = judge(&import(text, Some(dialect)).unwrap_or_else(|why| panic!("{why}: {text}")));
    let found =
        findings.iter().filter(|finding| finding.severity == Severity::Error && finding.concerns(&[dialect]));
    found.map(|finding| format!("{}: {}", finding.rule, finding.message)).collect()
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn no_tool_set_that_a_provider_accepted_has_an_error() {
    let path = shared_data("tools/recorded-tool-sets.jsonl");
    let (mut judged, mut alarms) = (0, Vec::new());
    for record in std::fs::read_to_string(path).unwrap().lines().map(|line| Json::parse(line).unwrap()) {
        let dialect: Dialect = record["dialect"].text().parse().unwrap();
        if dialect.home_host().base_url.contains(record["host"].text()) {
            judged += 1;
            let found = errors(&object! {"tools": record["tools"].clone()}.compact(), dialect);
            alarms.extend(
                found.iter().map(|error| format!("{} {} {error}", record["id"].text(), dialect.name())),
            );
        }
    }
    assert!(judged > 500 && alarms.is_empty(), "{judged} sets:\n{}", alarms.join("\n"));
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn every_recorded_refusal_of_tools_is_foreseen_or_explained() {
    const UNFORESEEN: [(&str, &str); 6] = [
        ("169cb5e718b5e475", "Anthropic does not say what makes a schema too complex"),
        ("0e4d46b9dbf7213f", "the same"),
        ("0bbf4e09cac5d80b", "Groq refuses what its model wrote, not the request"),
        ("e282bb6e5e40f193", "the same"),
        ("54b7e0139c12faf5", "the model table does not know that gpt-audio has no structured output"),
        ("7ade7fce31f03bd1", "the same"),
    ];
    let folder = shared_data("exchanges");
    let mut refusals = 0;
    for dialect in Dialect::ALL {
        for record in records(&folder, dialect).iter().filter(|record| record["status"].as_u32() == Some(400))
        {
            let said = record["response"].first()["error"]["message"].text().to_lowercase();
            if ["tool", "function", "schema"].iter().any(|word| said.contains(word)) {
                refusals += 1;
                let is_listed = UNFORESEEN.iter().any(|(id, _)| *id == record["id"].text());
                assert_eq!(
                    errors(&record["request"].compact(), dialect).is_empty(),
                    is_listed,
                    "{}: {said}",
                    record["id"].text()
                );
            }
        }
    }
    assert!(refusals >= 24);
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn no_request_that_a_host_accepted_has_an_error_in_its_tools_or_its_history() {
    let hosts = [
        ("aiplatform", "vertex"),
        ("mistral", "mistral"),
        ("x.ai", "xai"),
        ("deepseek", "deepseek"),
        ("groq", "groq"),
        ("openrouter", "openrouter"),
    ];
    // These rules know today's models, need the earlier turns that a provider has stored, or meet tools
    // that OpenRouter passed on without strict.
    let is_exempt = |rule: &str, target: Target| {
        ["request-setting", "unpaired-call"].contains(&rule)
            || target.id() == "openrouter" && rule.starts_with("strict-")
    };
    let (mut judged, mut alarms) = (0, Vec::new());
    for dialect in Dialect::USUAL {
        for record in records(&shared_data("exchanges"), dialect)
            .iter()
            .filter(|record| record["status"].as_u32() == Some(200))
        {
            let host = hosts.iter().find(|(name, _)| record["host"].text().contains(name));
            let target = host.map_or(Target::from(dialect), |(_, id)| id.parse().unwrap());
            let text = record["request"].compact();
            let imported = import(&text, Some(dialect))
                .ok()
                .filter(|imported| imported.steps.len() > 1 || host.is_some());
            let Some(imported) = imported else { continue };
            judged += 1;
            let findings = judge_for(&imported, &[target]);
            let errors =
                findings.iter().filter(|one| one.severity == Severity::Error && !is_exempt(one.rule, target));
            alarms.extend(errors.map(|one| {
                format!("{} {target:?} {} {:?}: {}", record["id"].text(), one.rule, one.place, one.message)
            }));
        }
    }
    println!("{judged} requests");
    assert!(judged > 1000 && alarms.is_empty(), "{judged} requests:\n{}", alarms.join("\n"));
}

#[test]
#[cfg_attr(not(shared_data), ignore = "it reads ../shared/data, which is absent")]
fn no_accepted_request_breaks_the_sdks_types_or_claudes_rules_on_bedrock() {
    let exchanges = Dialect::USUAL.map(|dialect| format!("exchanges/{}.jsonl", dialect.name()));
    let large = ["large/agents.jsonl".to_owned(), "large/bedrock-converse.jsonl".to_owned()];
    let rules = "request-shape item-order item-id call-name cache-point unsatisfiable schema-draft output-schema empty-content";
    let (mut judged, mut alarms) = (0, Vec::new());
    for file in exchanges.iter().chain(&large) {
        let text = std::fs::read_to_string(shared_data(file)).unwrap();
        let records = text.lines().map(|line| Json::parse(line).unwrap());
        for record in records.filter(|record| record["status"].as_u32().is_none_or(|status| status == 200)) {
            let dialect: Dialect = record["dialect"].text().parse().unwrap();
            let Ok(mut imported) = import(&record["request"].compact(), Some(dialect)) else { continue };
            let is_bedrock = dialect == Dialect::BedrockConverse;
            if is_bedrock {
                imported.project.model = record["model"].as_str().map(str::to_owned);
            }
            judged += 1;
            let findings = judge_for(&imported, &[dialect.into()]);
            let errors = findings.iter().filter(|one| one.severity == Severity::Error);
            let errors = errors
                .filter(|one| is_bedrock || is_word_in(one.rule, rules) || one.message.starts_with("claude"));
            alarms.extend(
                errors.map(|one| {
                    format!("{} {} {:?}: {}", record["id"].text(), one.rule, one.place, one.message)
                }),
            );
        }
    }
    println!("{judged} requests");
    assert!(judged > 4000 && alarms.is_empty(), "{judged} requests:\n{}", alarms.join("\n"));
}
