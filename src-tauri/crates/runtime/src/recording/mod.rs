//! Turns an agent's traffic into a project's conversations. One [`Recorder`] decides where each request and reply
//! belongs. `toolroom record` has it write to the project's folder, and the window to its open document.

mod command;
mod recorder;
mod to_document;
mod to_folder;

use toolroom_project::Project;

pub use command::{Recording, Summary};
pub use recorder::Recorder;
pub use to_document::{OpenDocument, add_tools};

/// Said once, before a project gets its first recording or log.
pub const PRIVACY: &str = "Recorded conversations may hold your users' data, so git ignores their files, and their \
    system prompt stays in them. No key or header is stored. Keeping one for tests, or making a check from one, puts \
    its text in a file that git tracks.";

/// What may join the project of an agent's request. The rest can hold its users' words, and stays in the recording.
pub(crate) fn without_private_text(mut project: Project) -> Project {
    project.system = Default::default();
    project.settings.cache_system = false;
    project.settings.extra_fields.clear();
    project
}
