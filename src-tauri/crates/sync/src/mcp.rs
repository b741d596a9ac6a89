//! Tools that come from an MCP server. The user's edits lie over the server's version.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use toolroom_formats::diff;
use toolroom_formats::diff::Difference;
use toolroom_json::Error;
use toolroom_model::tool::{Remote, Tool};
use toolroom_project::{Clash, Project};

use crate::refresh::{Refreshed, merge_tool};

/// What a server says of a tool, in words. It is never permission.
pub fn hints(tool: &Tool) -> Vec<&'static str> {
    let annotations = tool.extras.get("mcp").map_or(&Value::Null, |extras| &extras["annotations"]);
    let all = [
        ("readOnlyHint", "only reads"),
        ("destructiveHint", "may destroy data"),
        ("openWorldHint", "reaches outside"),
    ];
    all.into_iter().filter(|(hint, _)| annotations[hint] == true).map(|(_, words)| words).collect()
}

/// Takes in the tools that `server` lists now. `imported` holds them as it listed them last, and is brought up to date.
pub fn refresh(
    project: &mut Project,
    imported: &mut Vec<Arc<Tool>>,
    server: &str,
    listed: &[Arc<Tool>],
) -> Result<(Vec<Refreshed>, Vec<String>), Error> {
    let key = |tool: &Tool| tool.remote.clone().filter(|remote| remote.server == server);
    let tagged = |tool: &Arc<Tool>| {
        Arc::new(Tool {
            remote: Some(Remote { server: server.to_owned(), name: tool.name.clone() }),
            ..Tool::clone(tool)
        })
    };
    let listed: Vec<_> = listed.iter().map(tagged).collect();
    let by_key = |tools: &[Arc<Tool>]| {
        tools.iter().filter_map(|tool| Some((key(tool)?, tool.clone()))).collect::<HashMap<_, _>>()
    };
    let (mut bases, fresh) = (by_key(imported), by_key(&listed));
    let earlier: Vec<_> = imported.iter().filter(|tool| key(tool).is_some()).cloned().collect();
    for (now, before) in listed.iter().zip(diff::match_with_renames(&earlier, &listed)) {
        let (Some(before), Some(link)) = (before.map(|index| &earlier[index]), key(now)) else { continue };
        // If the server has renamed it, the project's tool is linked to the new name.
        if before.name != now.name {
            let linked = project.tools.iter_mut().filter(|tool| tool.remote == before.remote);
            linked.for_each(|tool| Arc::make_mut(tool).remote = Some(link.clone()));
            bases.insert(link, before.clone());
        }
    }
    let (present, mut report) = (by_key(&project.tools), Vec::new());
    for (position, tool) in project.tools.clone().iter().enumerate() {
        let Some(remote) = key(tool) else { continue };
        report.push(match fresh.get(&remote) {
            // Without the earlier version, every difference is taken for an edit.
            Some(theirs) => merge_tool(project, position, bases.get(&remote).unwrap_or(theirs), theirs)?,
            None => Refreshed::whole(
                &tool.name,
                Difference::whole("The server no longer has it. It stays in the project", true),
            ),
        });
    }
    // One that was listed before and is not here has been deleted, and stays so.
    let new: Vec<_> = listed
        .iter()
        .filter(|tool| key(tool).is_some_and(|key| !bases.contains_key(&key) && !present.contains_key(&key)))
        .cloned()
        .collect();
    for (tool, _) in new.iter().zip(project.differs_from(&new)).filter(|(_, differs)| *differs == Some(false))
    {
        let twins = project.tools.iter_mut().filter(|twin| twin.name == tool.name && twin.remote.is_none());
        twins.for_each(|twin| Arc::make_mut(twin).remote.clone_from(&tool.remote));
    }
    let (added, notes) = project.add_tools(&new, Clash::Rename)?;
    report.extend(
        added
            .iter()
            .filter(|_| !bases.is_empty())
            .map(|tool| Refreshed::whole(&tool.name, Difference::new_tool(tool))),
    );
    report.retain(|tool| !tool.theirs.is_empty() || !tool.mine.is_empty());
    imported.retain(|tool| {
        key(tool).is_none() && !listed.iter().any(|same| tool.remote.is_none() && same.sends_as(tool))
    });
    imported.extend(listed);
    Ok((report, notes))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use toolroom_formats::import::import;

    use super::*;

    #[test]
    fn a_refresh_takes_the_servers_changes_and_keeps_the_edits() {
        let listed = |text: &str| import(text, None).unwrap().project.tools;
        let (mut project, mut imported) = (Project::default(), Vec::new());
        let first = "[{name: 'a', description: 'A.', inputSchema: {properties: {x: {}, y: {}}, required: ['y']}}, {name: 'b'}, {name: 'c'}]";
        refresh(&mut project, &mut imported, "s", &listed(first)).unwrap();
        let tool = project.tool_mut(1).unwrap();
        (tool.name, tool.description) = ("mine".into(), "Mine.".into());
        tool.schema.0 = json!({"properties": {"x": {"title": "X"}, "y": {}}, "required": ["y", "x"]});
        project.tools.remove(1);

        let second = "[{name: 'a', description: 'Theirs.', inputSchema: {properties: {x: {type: 'string'}, z: {}}, required: ['z']}}, {name: 'b'}, {name: 'd'}]";
        let (report, _) = refresh(&mut project, &mut imported, "s", &listed(second)).unwrap();
        assert_eq!(project.tools.iter().map(|tool| &tool.name).collect::<Vec<_>>(), ["mine", "c", "d"]);
        assert_eq!(project.tools[0].description, "Mine.");
        assert_eq!(
            *project.tools[0].schema,
            json!({"properties": {"x": {"title": "X", "type": "string"}, "z": {}}, "required": ["x", "z"]})
        );
        assert_eq!(report[0].conflicts, ["description"]);
        assert!(
            report[0].theirs.iter().any(|change| change.message == "`y` is gone")
                && report[1].theirs[0].breaking
        );

        let settled = project.clone();
        refresh(&mut project, &mut imported, "s", &listed(second)).unwrap();
        assert_eq!(project, settled);
    }
}
