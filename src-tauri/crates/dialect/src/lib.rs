//! The providers' wire formats: writing and reading their requests, replies and streams. It knows nothing of lint
//! rules, projects or files.
//!
//! Each dialect is a folder with the same files (`encode`, `decode`, `stream`, `read`, `serve`, `code/`) and one line
//! in [`Dialect::protocol`]. Its `mod.rs` fills in a [`Protocol`], which is all that other code knows of it.
//!
//! `encode` makes only rewrites that keep the meaning, and leaves a note for
//! everything that it changes, drops or expects to be refused.
//!
//! Provider behaviour is as of 2026-12-25; `docs/dialects.md` says what it was checked against.

mod anthropic;
mod as_sent;
mod bedrock_converse;
mod body;
mod capabilities;
mod claude;
mod code;
mod comparing;
mod conversion;
mod counting;
mod decode;
mod encoder;
mod endpoint;
mod events;
mod exchange;
mod extra_fields;
mod failure;
mod frames;
mod google;
mod google_generate;
mod google_interactions;
mod layout;
mod naming;
mod nulls;
mod openai;
mod openai_chat;
mod openai_responses;
mod parameter;
pub mod pasted;
mod reader;
mod recognise;
mod refusals;
mod rewriting;
mod serve;
mod stand_in;
mod state;

use toolroom_json::Json;
use toolroom_model::catalog::Dialect;
use toolroom_model::conversation::{Reply, Unpaired, unpaired};
use toolroom_model::request::Request;

pub use anthropic::CODE_CALLER;
pub use as_sent::as_sent;
pub use body::{Encoded, Outline};
pub use capabilities::{Caching, Capabilities, changes_tools, longest_reply, takes_breakpoints};
pub use code::Code;
pub use comparing::{Comparable, flags_errors, unwrapped_result};
pub use conversion::{Conversion, Converted};
pub use counting::Counting;
pub use decode::{ALTERNATIVES, Stream, decode};
pub use encoder::{Level, Note};
pub use endpoint::{Address, Endpoint, ModelPage, Retries, dialect_of_url, retries};
pub use events::Framing;
pub use exchange::{Response, SentRequest, dialect_of_response};
pub use extra_fields::parse_extra_fields;
pub use failure::{Culprit, Failure};
pub use google::response_object;
pub use layout::{Part, edit_declarations, schema_in};
pub use naming::{NameRules, link_reply, wire_names};
pub use nulls::{nulls_mean_absent, restored_arguments, without_stand_ins};
pub use openai_chat::compose;
pub use parameter::{HttpParameter, HttpPlace};
pub use reader::ParsedRequest;
pub use recognise::{CHAT_WRAPPER, ToolEntry, declared_tools, dialect_of_request, tool_entries, tool_list};
pub use rewriting::{Replacement, replaced, rewrite_response};
pub use serve::{Delivery, Outgoing, Written, error_body, set_results};
pub use stand_in::StandIns;
pub use state::{Kept, ProviderState, is_queued};

/// What each dialect's folder provides.
struct Protocol {
    capabilities: Capabilities,
    http: endpoint::Http,
    /// Where a body keeps its tools, as the keys that lead there. `encode` uses the first.
    tools_at: &'static [&'static [&'static str]],
    /// Notes what this dialect alone will refuse.
    refusals: fn(&mut encoder::Encoder),
    encode: fn(&mut encoder::Encoder) -> body::Node,
    /// Gives nothing if the body is not a reply in this dialect.
    decode: fn(&Json) -> Option<Reply>,
    /// Adds one event to the body that a plain reply would have had.
    absorb: fn(&mut decode::Assembly, &Json),
    /// How much a body looks like one of its requests.
    likeness: fn(&Json) -> Option<recognise::Likeness>,
    /// Reads a request, but for its tools.
    read: fn(&Json, &mut reader::RequestReader),
    /// The fields of a request that refer to something stored at the provider. Reading leaves them out.
    stored_state: &'static [&'static str],
    /// Reads one element of a list of tools if it has this dialect's shape. The flag says that the list is
    /// known to be in this dialect.
    read_tools: fn(&Json, bool) -> Option<Vec<ToolEntry>>,
    layout: layout::Layout,
    serve: serve::Serve,
    code: Code,
}

fn protocol(dialect: Dialect) -> &'static Protocol {
    match dialect {
        Dialect::Anthropic => &anthropic::PROTOCOL,
        Dialect::OpenaiResponses => &openai_responses::PROTOCOL,
        Dialect::OpenaiChat => &openai_chat::PROTOCOL,
        Dialect::GoogleInteractions => &google_interactions::PROTOCOL,
        Dialect::GoogleGenerate => &google_generate::PROTOCOL,
        Dialect::BedrockConverse => &bedrock_converse::PROTOCOL,
    }
}

pub fn capabilities(dialect: Dialect) -> &'static Capabilities {
    &protocol(dialect).capabilities
}

pub fn code(dialect: Dialect) -> &'static Code {
    &protocol(dialect).code
}

/// The body of `request`, whose tools and history go as `sent` has them.
pub fn encode(request: &Request, sent: Conversion) -> Encoded {
    build(request, &sent, false)
}

/// Only the list of tools in that body, with the notes that are true of that list.
pub fn encode_tools(request: &Request, sent: Conversion) -> Encoded {
    build(request, &sent, true)
}

/// The components of that body. The text of its tools and results is never written.
pub fn outline(request: &Request, sent: Conversion) -> Outline {
    let mut encoder = encoder::Encoder::new(sent.request(), request.setup);
    encoder.outlining = true;
    let parts = (protocol(request.setup.provider.dialect).encode)(&mut encoder).parts();
    Outline { parts, sent }
}

/// What the dialect, the model or the host will refuse or ignore among the settings and the tools' options.
pub fn predict_refusals(request: &Request) -> Vec<Note> {
    let mut encoder = encoder::Encoder::new(*request, request.setup);
    refusals::predict(&mut encoder);
    encoder.notes
}

fn build(request: &Request, sent: &Conversion, only_tools: bool) -> Encoded {
    let mut encoder = encoder::Encoder::new(sent.request(), request.setup);
    encoder.only_tools = only_tools;
    refusals::predict(&mut encoder);
    for Unpaired { message, is_pending } in unpaired(request.steps) {
        encoder.note(if is_pending { Level::Pending } else { Level::Refused }, message);
    }
    encoder.take_conversion(sent);
    let mut node = (protocol(request.setup.provider.dialect).encode)(&mut encoder);
    extra_fields::add(&mut encoder, &mut node);
    if only_tools {
        let path = protocol(encoder.dialect()).tools_at[0];
        node = path
            .iter()
            .try_fold(node, |node, key| node.into_member(key))
            .unwrap_or(body::Node::List(Vec::new()));
        encoder.notes.retain(|note| !note.tools.is_empty());
        encoder.note_other_formats_extras();
    }
    Encoded::new(&node, encoder.notes, encoder.betas)
}
