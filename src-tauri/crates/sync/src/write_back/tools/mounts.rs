//! A Python server that is mounted in another gives its tools a prefix there.

use std::collections::BTreeSet;

use crate::write_back::code::syntax::{Kind, Language, NodeId};
use crate::write_back::code::{Found, Program};

/// Servers are mounted in one another at most so deeply.
const DEEPEST: usize = 8;

struct Mount {
    /// pydantic-ai's `prefixed` has none.
    parent: Option<NodeId>,
    child: NodeId,
    prefix: Option<String>,
}

pub(super) struct Mounts(Vec<Mount>);

impl Mounts {
    pub(super) fn of(program: &Program) -> Self {
        let methods = ["mount", "import_server", "prefixed"];
        let files: BTreeSet<_> = methods
            .iter()
            .flat_map(|name| program.files_with(Language::Python, &format!(".{name}(")))
            .collect();
        let groups = files
            .into_iter()
            .filter(|&file| !program.is_aside(file))
            .flat_map(|file| &program.module(file).groups);
        let mount = |call: Found| {
            let (receiver, method) =
                call.callee()?.member().filter(|(_, method)| methods.contains(&&**method))?;
            let given = [
                call.positional(),
                Vec::from_iter(program.get_any(&call, &["namespace", "prefix"])),
                Vec::from_iter(call.own("server")),
            ]
            .concat();
            let prefix = given.iter().find_map(|one| program.string(one)).filter(|prefix| !prefix.is_empty());
            let receiver = server(program, &receiver);
            match &*method {
                "prefixed" => Some(Mount { parent: None, child: receiver?, prefix }),
                _ => Some(Mount {
                    parent: receiver,
                    child: given.iter().find_map(|one| server(program, one))?,
                    prefix,
                }),
            }
        };
        Self(groups.map(Found::of).filter_map(mount).collect())
    }

    /// The names that a tool has in the server that `method` belongs to, and in those around it.
    pub(super) fn names(&self, program: &Program, method: &Found, name: String) -> Vec<String> {
        let own = method
            .member()
            .filter(|_| !self.0.is_empty())
            .and_then(|(receiver, _)| server(program, &receiver));
        let (mut names, mut level) = (Vec::new(), vec![(own, name)]);
        for _ in 0..DEEPEST {
            let outwards = |(server, name): &(Option<NodeId>, String)| {
                let mounts = self.0.iter().filter(|mount| Some(mount.child) == *server);
                let prefixed = |mount: &Mount| {
                    mount.prefix.as_ref().map_or(name.clone(), |prefix| format!("{prefix}_{name}"))
                };
                mounts.map(|mount| (mount.parent, prefixed(mount))).collect::<Vec<_>>()
            };
            let next: BTreeSet<_> = level.iter().flat_map(outwards).collect();
            names.extend(
                std::mem::replace(&mut level, Vec::from_iter(next)).into_iter().map(|(_, name)| name),
            );
        }
        names
    }
}

/// The call that makes a server.
fn server(program: &Program, found: &Found) -> Option<NodeId> {
    let found = program.only(found)?;
    match &found.kind {
        Kind::Parameter(parameter) => match &program.arguments_for(parameter, found.language)[..] {
            [given] => program.bounded(|| server(program, given)),
            _ => None,
        },
        Kind::Call(..) => Some(found.id()),
        _ => None,
    }
}
