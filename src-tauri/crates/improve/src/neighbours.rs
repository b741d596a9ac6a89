//! The tools whose names and descriptions are most like another's, by BM25.

use std::sync::Arc;

use toolroom_json::names::words;
use toolroom_model::ranking::Index;
use toolroom_model::tool::Tool;
use toolroom_project::Project;

pub(crate) struct Neighbours<'a> {
    tools: Vec<&'a Arc<Tool>>,
    index: Index,
}

fn text(tool: &Tool) -> String {
    format!("{} {}", words(&tool.name).join(" "), tool.description)
}

impl<'a> Neighbours<'a> {
    pub(crate) fn in_project(project: &'a Project) -> Self {
        let tools: Vec<_> = project.custom_tools().collect();
        let corpus = tools.iter().map(|tool| text(tool));
        Self { index: Index::new(corpus), tools }
    }

    /// Every other tool, the nearest first. Those that share no word with `tool` come last, in the project's order.
    pub(crate) fn of(&self, tool: &Tool) -> impl Iterator<Item = &'a Arc<Tool>> {
        let mut ranks = vec![usize::MAX; self.tools.len()];
        for (rank, position) in self.index.search(&text(tool)).into_iter().enumerate() {
            ranks[position] = rank;
        }
        let mut ranked: Vec<_> = self.tools.iter().copied().zip(ranks).collect();
        ranked.retain(|(other, _)| other.name != tool.name);
        ranked.sort_by_key(|(_, rank)| *rank);
        ranked.into_iter().map(|(other, _)| other)
    }
}
