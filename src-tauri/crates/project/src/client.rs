//! The tools that a project sends: as they are written, or as an MCP client would pass them on.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use toolroom_json::{Error, bail};
use toolroom_model::Memo;
use toolroom_model::setup::OwnNames;
use toolroom_model::target::{Target, server_name};
use toolroom_model::tool::Tool;

use crate::Project;

/// By the client and the server's name, each tool as that client sends it, unless it leaves the tool out.
type Rewritten = Memo<Tool, (Target, String), Option<Arc<Tool>>>;

/// Shared by a project and its clones, so that a tool which did not change is neither rewritten nor counted again.
#[derive(Clone, Default)]
pub struct ClientTools(Arc<Mutex<Rewritten>>);

impl PartialEq for ClientTools {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for ClientTools {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("ClientTools")
    }
}

impl Project {
    pub fn send_as(&mut self, client: Option<Target>) -> Result<(), Error> {
        if let Some(client) = client.filter(|client| client.rewriting_source().is_none()) {
            bail!("Toolroom does not know in what form {} sends tools to its model", client.label());
        }
        self.send_as = client;
        Ok(())
    }

    /// The project with its tools sent as they are written, whatever client it is set to.
    pub fn as_written(&self) -> Self {
        Self { send_as: None, ..self.clone() }
    }

    pub fn own_names(&self) -> OwnNames {
        self.sent_tools().1
    }

    pub(crate) fn sent_tools(&self) -> (Vec<Arc<Tool>>, OwnNames) {
        let on = self.tools.iter().filter(|tool| !tool.off);
        let Some(client) = self.send_as else { return (on.cloned().collect(), OwnNames::default()) };
        let mut rewritten = self.client_tools.0.lock().unwrap_or_else(PoisonError::into_inner);
        rewritten.sweep();
        let (mut tools, mut own_names) = (Vec::new(), BTreeMap::new());
        for tool in on {
            let server = server_name(&self.prefix, tool);
            let rewrite = || as_client_sends(client, tool, server);
            let Some(sent) = rewritten.get(tool, (client, server.to_owned()), rewrite) else { continue };
            own_names.insert(sent.name.clone(), tool.name.clone());
            tools.push(sent);
        }
        (tools, OwnNames(Arc::new(own_names)))
    }
}

/// The tool keeps what answers its calls. A provider's own tool does not pass through a client.
fn as_client_sends(client: Target, tool: &Tool, server: &str) -> Option<Arc<Tool>> {
    if tool.provided.is_some() {
        return Some(Arc::new(tool.clone()));
    }
    let seen = Some(client.rewrite(tool, server)).filter(|seen| seen.omitted.is_none())?;
    let Tool { results, breakpoint, remote, .. } = tool.clone();
    Some(Arc::new(Tool { results, breakpoint, remote, ..seen.tool }))
}
