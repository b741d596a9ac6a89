//! The far ends that tests talk to: a server of JSON, an MCP server and an agent's request, all on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::thread::JoinHandle;

use super::*;

pub(super) struct Loopback {
    pub(super) url: String,
    /// The body of each request so far.
    pub(super) requests: Arc<Mutex<Vec<Value>>>,
}

impl Loopback {
    /// `answer` gives the body of the response to a request, null for an empty one, or none to leave it waiting.
    pub(super) fn new(answer: impl Fn(&Value) -> Option<Value> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, requests) =
            (format!("http://{}/v1", listener.local_addr().unwrap()), Arc::<Mutex<Vec<_>>>::default());
        let heard = requests.clone();
        std::thread::spawn(move || {
            let mut unanswered = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let request = read_body(&stream);
                let response = request.as_ref().map(&answer);
                heard.lock().extend(request);
                let (status, body) = match response {
                    None => ("405 Method Not Allowed", String::new()),
                    Some(Some(Value::Null)) => ("202 Accepted", String::new()),
                    Some(Some(body)) => ("200 OK", body.to_string()),
                    Some(None) => {
                        unanswered.push(stream);
                        continue;
                    }
                };
                let head = format!(
                    "content-type: application/json\r\ncontent-length: {}\r\nconnection: close",
                    body.len()
                );
                drop(stream.write_all(format!("HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}").as_bytes()));
            }
        });
        Self { url, requests }
    }

    /// A model that speaks OpenAI Chat. It calls `get_tide` for a question, and answers a result. Without tools it
    /// is the writer.
    pub(super) fn model() -> Self {
        Self::new(|request| {
            let call = json!({"id": "c1", "type": "function", "function": {"name": "get_tide", "arguments": r#"{"port":"Hull"}"#}});
            let (message, reason) = match request["messages"].as_array()?.last()?["role"] == "user" {
                true if request["tools"].is_null() => {
                    let written = json!({"description": "High water.", "plain": [{"prompt": "Flood at Hull?", "arguments": "{}"}]});
                    (json!({"role": "assistant", "content": written.to_string()}), "stop")
                }
                true => (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls"),
                false => (json!({"role": "assistant", "content": "High tide is at six."}), "stop"),
            };
            Some(json!({"choices": [{"message": message, "finish_reason": reason}]}))
        })
    }

    /// An MCP server that lists `tools` as they are then, and gives `result` for any call.
    pub(super) fn mcp(tools: Arc<Mutex<Value>>, result: Value) -> Self {
        Self::new(move |request| {
            let Some(id) = request.get("id") else { return Some(Value::Null) };
            let result = match request["method"].as_str()? {
                "initialize" => {
                    json!({"protocolVersion": request["params"]["protocolVersion"], "capabilities": {"tools": {}},
                    "serverInfo": {"name": "Tides", "version": "1"}, "instructions": "Ask for the port."})
                }
                "tools/list" => json!({"tools": *tools.lock()}),
                "tools/call" => result.clone(),
                _ => {
                    return Some(
                        json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Unknown"}}),
                    );
                }
            };
            Some(json!({"jsonrpc": "2.0", "id": id, "result": result}))
        })
    }

    /// Makes it the connection that replies.
    pub(super) fn reply_in(&self, window: &TestWindow) {
        let connection = json!({"id": "", "name": "test", "host": "compatible", "dialect": "openai-chat", "key": {"in": "none"},
            "baseUrl": self.url, "token": false, "stream": false, "timeoutSeconds": 60});
        window.send(json!({"type": "connection", "intent": {"type": "save", "connection": connection, "test": false}}));
        window.send(json!({"type": "connection", "intent": {"type": "setRepliesFrom", "id": "test"}}));
    }
}

fn read_body(stream: &TcpStream) -> Option<Value> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())?];
    reader.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

/// The one tool of these tests, as MCP and OpenAI Chat have it.
pub(super) fn tide(description: &str, schema_key: &str) -> Value {
    json!({"name": "get_tide", "description": description, schema_key: {"type": "object", "properties": {"port": {"type": "string"}}}})
}

/// One request of an agent to the window's proxy.
pub(super) struct AgentRequest {
    stream: TcpStream,
    response: JoinHandle<Option<Value>>,
}

impl AgentRequest {
    /// Returns once the window has it.
    pub(super) fn send(window: &TestWindow, messages: &[Value]) -> Self {
        let (variables, before) = (window.view("/agent/variables"), window.view("/agent/received"));
        let url = &variables.as_array().unwrap().iter().find(|pair| pair[0] == "OPENAI_BASE_URL").unwrap()[1];
        let (host, path) = url.as_str().unwrap().strip_prefix("http://").unwrap().split_once('/').unwrap();
        let tools = json!([{"type": "function", "function": tide("The tide.", "parameters")}]);
        let body = json!({"model": "gpt-5", "tools": tools, "messages": messages}).to_string();
        let mut stream = TcpStream::connect(host).unwrap();
        let head =
            format!("host: {host}\r\ncontent-type: application/json\r\ncontent-length: {}", body.len());
        stream
            .write_all(format!("POST /{path}/chat/completions HTTP/1.0\r\n{head}\r\n\r\n{body}").as_bytes())
            .unwrap();
        let mut reader = stream.try_clone().unwrap();
        let response = std::thread::spawn(move || {
            let mut text = String::new();
            reader.read_to_string(&mut text).ok()?;
            serde_json::from_str(text.split_once("\r\n\r\n")?.1).ok()
        });
        window.wait_until(|| window.view("/agent/received") != before);
        Self { stream, response }
    }

    /// The message that the agent gets, or null for an error.
    pub(super) fn reply(self, window: &TestWindow) -> Value {
        window.wait_until(|| self.response.is_finished() && window.view("/agent/waiting/0").is_null());
        self.response.join().unwrap().unwrap_or_default()["choices"][0]["message"].clone()
    }

    pub(super) fn give_up(self, window: &TestWindow) {
        self.stream.shutdown(Shutdown::Both).unwrap();
        window.wait_until(|| window.view("/agent/waiting/0").is_null());
    }
}
