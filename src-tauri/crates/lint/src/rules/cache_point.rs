use toolroom_json::Json;

use super::prelude::*;

pub(super) static RULE: Rule = Rule {
    name: "cache-point",
    group: Group::Request,
    title: "A cache point that is refused",
    reason: "Anthropic and Bedrock take four cache points in a request, and those that last an hour must come \
        first. On Bedrock, one cannot open a message or follow reasoning.",
    source: Some("Anthropic's and Bedrock's error messages, 2026-08"),
    examples: [
        r#"{model: "claude-opus-5", system: [{type: "text", text: "Be brief.", cache_control: {type: "ephemeral", ttl: "5m"}}], messages: [{role: "user", content: [{type: "text", text: "Tide?", cache_control: {type: "ephemeral", ttl: "1h"}}]}]}"#,
        r#"{model: "claude-opus-5", system: [{type: "text", text: "Be brief.", cache_control: {type: "ephemeral", ttl: "1h"}}], messages: [{role: "user", content: [{type: "text", text: "Tide?", cache_control: {type: "ephemeral", ttl: "5m"}}]}]}"#,
    ],
    check: Check::Set(check),
};

const MOST: usize = 4;

fn check(set: &Set, report: &mut Report) {
    let Some(pasted) = set.pasted() else { return };
    let (dialects, body) = (pasted.among(&[CLAUDE, BEDROCK].concat()), &*pasted.body);
    let mut fault =
        |path: &str, words: &str| report.add(set.severity_at_home(), &dialects, None, words).at_place(path);
    // This is the order in which a prompt is cached.
    let mut points = Vec::new();
    collect(&body["tools"], "tools", &mut points);
    collect(&body["toolConfig"]["tools"], "toolConfig.tools", &mut points);
    collect(&body["system"], "system", &mut points);
    collect(&body["messages"], "messages", &mut points);
    if let Some((path, _)) = points.get(MOST) {
        fault(path, &format!("There are {} cache points, and the most is {MOST}", points.len()));
    }
    if let Some((path, _)) = points
        .iter()
        .skip_while(|(_, lasts_an_hour)| *lasts_an_hour)
        .find(|(_, lasts_an_hour)| *lasts_an_hour)
    {
        fault(path, "A cache point of an hour cannot come after one of five minutes");
    }
    for (message, item) in pasted.items() {
        let blocks = item["content"].items();
        for index in (0..blocks.len()).filter(|&index| blocks[index].has("cachePoint")) {
            let words = match index.checked_sub(1) {
                None => "A cache point needs something before it in its message",
                Some(before) if blocks[before].has("reasoningContent") => {
                    "A cache point cannot follow reasoning"
                }
                Some(_) => continue,
            };
            fault(&format!("{}.content.{index}", message.path), words);
        }
    }
}

/// Adds the path of each cache point in a list or in its items' content, and whether it lasts an hour.
fn collect(list: &Json, path: &str, points: &mut Vec<(String, bool)>) {
    for (index, item) in list.items().iter().enumerate().filter(|(_, item)| item.is_object()) {
        collect(&item["content"], &format!("{path}.{index}.content"), points);
        let point = item.any(&["cache_control", "cachePoint"]);
        points.extend(point.is_object().then(|| (format!("{path}.{index}"), point["ttl"].text() == "1h")));
    }
}
