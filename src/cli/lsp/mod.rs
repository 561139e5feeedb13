//! `puzzle-run lsp`: a language server on standard input and output.
//!
//! What it knows of a spec comes from the library's `editor`. This is only the protocol.

mod file;
mod lines;
mod requests;
mod solving;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use clap::Args;
use crossbeam_channel::{Sender, select_biased, unbounded};
use lsp_server::{Connection, Message, Notification, Request, Response};
use lsp_types::{
    DidChangeTextDocumentNotification, DidChangeTextDocumentParams,
    DidCloseTextDocumentNotification, DidCloseTextDocumentParams, DidOpenTextDocumentNotification,
    DidOpenTextDocumentParams, DidSaveTextDocumentNotification, DidSaveTextDocumentParams,
    InlayHintRefreshRequest, LspNotificationMethod, Notification as _,
    PublishDiagnosticsNotification, PublishDiagnosticsParams, Request as _,
    TextDocumentContentChangeEvent as Change, Uri,
};
use serde_json::{Value, from_value};

use super::exit::{Exit, Failure};
use super::interrupt;
use file::File;
use solving::{Answer, Job};

/// How often Ctrl-C is looked for, and how long answers are gathered before the editor is told.
const TICK: Duration = Duration::from_millis(50);

#[derive(Args)]
pub struct LspArgs {
    /// Some editors pass this, and it is the only way.
    #[arg(long, hide = true)]
    stdio: bool,
}

struct Server {
    connection: Connection,
    files: HashMap<Uri, File>,
    answers: Sender<Answer>,
    /// The files with answers that the editor has not been told of.
    untold: HashSet<Uri>,
    /// Whether the editor can be made to ask for the hints again.
    can_refresh: bool,
    requests_sent: i32,
}

pub fn run(_: &LspArgs) -> Result<Exit, Failure> {
    let (connection, threads) = Connection::stdio();
    let capabilities = serde_json::to_value(requests::capabilities()).expect("they are JSON");
    let client =
        connection.initialize_while(capabilities, || !interrupt::requested()).map_err(broken)?;
    let can_refresh = client.pointer("/capabilities/workspace/inlayHint/refreshSupport")
        == Some(&Value::Bool(true));
    let (answers, inbox) = unbounded();
    let mut server = Server {
        connection,
        files: HashMap::new(),
        answers,
        untold: HashSet::new(),
        can_refresh,
        requests_sent: 0,
    };
    while !interrupt::requested() {
        select_biased! {
            recv(server.connection.receiver) -> message => match message {
                Ok(Message::Request(request)) if server.connection.handle_shutdown(&request).map_err(broken)? => {
                    drop(server);
                    return threads.join().map(|()| Exit::Success).map_err(broken);
                }
                Ok(Message::Request(request)) => server.answer(request),
                Ok(Message::Notification(notification)) => server.hear(notification),
                Ok(Message::Response(_)) => {}
                Err(_) => {
                    drop(server);
                    // The protocol asks for this code where the editor leaves without a `shutdown`.
                    return threads.join().map(|()| Exit::Mismatch).map_err(broken);
                }
            },
            recv(inbox) -> answer => answer.into_iter().for_each(|answer| server.note(answer)),
            default(TICK) => server.tell_answers(),
        }
        if server.connection.receiver.is_empty() {
            server.check_new_versions();
        }
    }
    Ok(Exit::Interrupted)
}

fn broken(error: impl std::fmt::Display) -> Failure {
    Failure::with_help(
        format!("the editor broke off: {error}"),
        "an editor runs this command, and speaks the Language Server Protocol to it",
    )
}

impl Server {
    fn answer(&self, Request { id, method, params }: Request) {
        self.send(Response { id, response_result: requests::answer(&self.files, &method, params) });
    }

    /// A notification can have no reply, so one that makes no sense is passed over.
    fn hear(&mut self, Notification { method, params }: Notification) {
        match LspNotificationMethod::from(method.as_str()) {
            DidOpenTextDocumentNotification::METHOD => {
                let Ok(DidOpenTextDocumentParams { text_document: it }) = from_value(params) else {
                    return;
                };
                self.files.insert(it.uri.clone(), File::new(it.uri, it.version, it.text));
            }
            DidChangeTextDocumentNotification::METHOD => {
                _ = from_value(params).map(|it| self.change(it))
            }
            DidSaveTextDocumentNotification::METHOD => {
                let Ok(DidSaveTextDocumentParams { text_document: it, .. }) = from_value(params)
                else {
                    return;
                };
                self.files.values_mut().filter(|file| file.uri != it.uri).for_each(File::renew);
            }
            DidCloseTextDocumentNotification::METHOD => {
                let Ok(DidCloseTextDocumentParams { text_document: it }) = from_value(params)
                else {
                    return;
                };
                self.files.remove(&it.uri);
                self.publish(PublishDiagnosticsParams {
                    uri: it.uri,
                    version: None,
                    diagnostics: Vec::new(),
                });
            }
            _ => {}
        }
    }

    /// Replacing a file ends the work on its levels.
    fn change(
        &mut self,
        DidChangeTextDocumentParams { text_document, content_changes }: DidChangeTextDocumentParams,
    ) {
        let Some(file) = self.files.get_mut(&text_document.text_document_identifier.uri) else {
            return;
        };
        for change in content_changes {
            let text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let [start, end] =
                        [part.range.start, part.range.end].map(|it| file.lines.offset(it));
                    [&file.lines.text[..start], &part.text, &file.lines.text[end.max(start)..]]
                        .concat()
                }
            };
            *file = File::new(file.uri.clone(), text_document.version, text);
        }
    }

    fn check_new_versions(&mut self) {
        let mut checked = Vec::new();
        for file in self.files.values_mut().filter(|file| file.job.is_none()) {
            let puzzle = file.document().puzzle().cloned();
            file.job =
                Some(puzzle.map(|it| Job::start(it, self.answers.clone())).unwrap_or_default());
            checked.push(file.uri.clone());
        }
        checked.iter().for_each(|uri| self.publish_for(uri));
    }

    fn note(&mut self, answer: Answer) {
        let asked = |file: &&mut File| file.job.as_ref().is_some_and(|job| job.gave(&answer));
        if let Some(file) = self.files.values_mut().find(asked) {
            file.answers.push(answer.result);
            self.untold.insert(file.uri.clone());
        }
    }

    fn tell_answers(&mut self) {
        let untold = std::mem::take(&mut self.untold);
        untold.iter().for_each(|uri| self.publish_for(uri));
        if self.can_refresh && !untold.is_empty() {
            self.requests_sent = self.requests_sent.wrapping_add(1);
            self.send(Request::new(
                self.requests_sent.into(),
                InlayHintRefreshRequest::METHOD.into(),
                (),
            ));
        }
    }

    fn publish_for(&self, uri: &Uri) {
        if let Some(file) = self.files.get(uri) {
            let (uri, version) = (uri.clone(), Some(file.version));
            self.publish(PublishDiagnosticsParams {
                uri,
                version,
                diagnostics: file.diagnostics(),
            });
        }
    }

    fn publish(&self, params: PublishDiagnosticsParams) {
        self.send(Notification::new(PublishDiagnosticsNotification::METHOD.into(), params));
    }

    /// If the editor has gone, the next read says so.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }
}
