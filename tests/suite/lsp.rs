//! The language server's side of the protocol. `.ci/editors` drives it through Neovim as well.

use std::io::BufReader;
use std::process::{Child, ChildStdout};

use lsp_server::{Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::support::{command, run_with};

const URI: &str = "file:///my%20game.puzzle";
const COUNTER: &str = "var n in 0..9 = 0\r\nmove add { n += 1 }\r\nwin when n == 2\r\n";

struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    version: i32,
}

impl Client {
    fn open(text: &str) -> Self {
        let mut server = command(&["lsp"]).spawn().unwrap();
        let mut client =
            Self { replies: BufReader::new(server.stdout.take().unwrap()), server, version: 1 };
        let capabilities = json!({"workspace": {"inlayHint": {"refreshSupport": true}}});
        client.ask("initialize", json!({"capabilities": capabilities})).response_result.unwrap();
        client.tell("initialized", json!({}));
        let document = json!({"uri": URI, "languageId": "puzzle", "version": 1, "text": text});
        client.tell("textDocument/didOpen", json!({"textDocument": document}));
        client
    }

    fn tell(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    fn change(&mut self, change: Value) {
        self.version += 1;
        let document = json!({"uri": URI, "version": self.version});
        self.tell(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
    }

    fn ask(&mut self, method: &str, params: Value) -> Response {
        let request = Request::new(7.into(), method.into(), params);
        Message::from(request).write(self.server.stdin.as_mut().unwrap()).unwrap();
        self.wait(
            |message| if let Message::Response(response) = message { Some(response) } else { None },
        )
    }

    fn wait<T>(&mut self, mut pick: impl FnMut(Message) -> Option<T>) -> T {
        std::iter::repeat_with(|| {
            Message::read(&mut self.replies).unwrap().expect("the server goes on")
        })
        .find_map(&mut pick)
        .unwrap()
    }

    /// The first messages about the present version of which there are this many.
    fn problems(&mut self, count: usize) -> Value {
        let version = self.version;
        self.wait(|message| match message {
            Message::Notification(it) if it.params["version"] == version => {
                Some(it.params["diagnostics"].clone())
                    .filter(|all| all.as_array().unwrap().len() == count)
            }
            _ => None,
        })
    }

    /// The hints, once there are this many.
    fn hints(&mut self, count: usize) -> Vec<Value> {
        loop {
            self.wait(|message| matches!(message, Message::Request(_)).then_some(()));
            let params = json!({"textDocument": {"uri": URI}, "range": range([0, 0, 99, 0])});
            let hints = self.ask("textDocument/inlayHint", params).response_result.unwrap();
            if let Some(hints) = hints.as_array().filter(|hints| hints.len() == count) {
                return hints.clone();
            }
        }
    }

    fn end(mut self) {
        self.ask("shutdown", Value::Null).response_result.unwrap();
        self.tell("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
    }
}

fn range([line, character, end_line, end]: [u32; 4]) -> Value {
    json!({"start": {"line": line, "character": character}, "end": {"line": end_line, "character": end}})
}

#[test]
fn columns_count_utf16_units_and_an_edit_may_be_partial() {
    let mut client = Client::open(&format!("{COUNTER}move say as \"🙂é\" {{ m = 0 }}"));
    assert_eq!(client.problems(1)[0]["range"], range([3, 20, 3, 21]));
    client.change(json!({"range": range([3, 20, 3, 21]), "text": "n"}));
    client.problems(0);
    let place = json!({"textDocument": {"uri": URI}, "position": {"line": 3, "character": 20}});
    let found = client.ask("textDocument/definition", place).response_result.unwrap();
    assert_eq!(found, json!([{"uri": URI, "range": range([0, 4, 0, 5])}]));
    client.end();
}

#[test]
fn answers_stand_beside_the_levels_and_an_edit_cancels_the_search() {
    let endless = "var n in 0..4000000000 = 0\nmove add { repeat 9999 { n = (n + 1) % 4000000000 } }\nwin when false\nlevel";
    let mut client = Client::open(&format!("{endless}\n").replace("false", "n == 0"));
    client.hints(1);
    client.change(json!({"text": endless}));
    client.problems(0);
    client.change(
        json!({"text": format!("{COUNTER}level expect 2\r\nlevel \"🙂\" expect 3\r\nlevel")}),
    );
    let hints = client.hints(3);
    assert_eq!(
        hints.iter().map(|it| &it["label"]).collect::<Vec<_>>(),
        ["✓ 2 moves", "✗ 2 moves", "2 moves"]
    );
    assert_eq!(
        [&hints[1]["position"], &hints[1]["tooltip"]],
        [&json!({"line": 4, "character": 19}), &json!("add add")]
    );

    client.change(json!({"text": format!("{COUNTER}level expect 3")}));
    assert_eq!(client.problems(1)[0]["message"], "the answer is not the one expected: 2 moves");
    client.change(json!({"text": format!("{COUNTER}level").replace("0..9", "0..1")}));
    let fault = &client.problems(1)[0];
    assert_eq!(fault["range"], range([1, 11, 1, 17]));
    assert!(
        fault["message"].as_str().unwrap().starts_with("`n` cannot hold 2 (in Level 1, after add)"),
        "{fault}"
    );
    client.end();
}

#[test]
fn what_makes_no_sense_is_refused_and_the_server_goes_on() {
    let mut client = Client::open(COUNTER);
    let code = |response: Response| response.response_result.unwrap_err().code;
    assert_eq!(code(client.ask("textDocument/dance", json!({}))), -32601);
    assert_eq!(code(client.ask("textDocument/hover", json!({"textDocument": 3}))), -32602);
    client.tell("textDocument/didChange", json!(["nonsense"]));
    client.change(json!({"range": range([99, 0, 1, 999]), "text": "\u{0}"}));
    for uri in [URI, "file:///closed.puzzle"] {
        let place =
            json!({"textDocument": {"uri": uri}, "position": {"line": 900, "character": 900}});
        assert_eq!(client.ask("textDocument/hover", place).response_result.unwrap(), Value::Null);
    }
    client.end();
    assert!(
        run_with(&["lsp"], "hello\n").expect_code(2).stderr.contains("Language Server Protocol")
    );
}
