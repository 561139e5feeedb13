//! The requests that the server answers, each from one open file.

use std::collections::HashMap;

use lsp_server::{ErrorCode, ResponseError};
use lsp_types::*;
use puzzle_run::editor::{Class, Edit};
use serde_json::Value;

use super::file::{File, uri_of};
use super::lines::Lines;

/// Each class, as the protocol's highlighting and its completion call it. Its place is its number.
const CLASSES: [(Class, &str, CompletionItemKind); 12] = [
    (Class::Keyword, "keyword", CompletionItemKind::Keyword),
    (Class::Comment, "comment", CompletionItemKind::Text),
    (Class::Text, "string", CompletionItemKind::Text),
    (Class::Number, "number", CompletionItemKind::Value),
    (Class::Kind, "type", CompletionItemKind::Class),
    (Class::EnumValue, "enumMember", CompletionItemKind::EnumMember),
    (Class::Param, "variable", CompletionItemKind::Constant),
    (Class::Var, "variable", CompletionItemKind::Variable),
    (Class::Field, "property", CompletionItemKind::Field),
    (Class::Function, "function", CompletionItemKind::Function),
    (Class::Constant, "enumMember", CompletionItemKind::Constant),
    (Class::Local, "parameter", CompletionItemKind::Variable),
];

pub fn capabilities() -> ServerCapabilities {
    let token_types = CLASSES.map(|(_, name, _)| name.to_owned()).into();
    let legend = SemanticTokensLegend { token_types, token_modifiers: Vec::new() };
    let highlighting =
        SemanticTokensOptions { legend, full: Some(true.into()), ..Default::default() };
    let completion =
        CompletionOptions { trigger_characters: Some(vec![".".into()]), ..Default::default() };
    let (open_close, change, save) =
        (Some(true), Some(TextDocumentSyncKind::Full), Some(true.into()));
    let sync = TextDocumentSyncOptions { open_close, change, save, ..Default::default() };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(completion),
        hover_provider: Some(true.into()),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        rename_provider: Some(true.into()),
        code_action_provider: Some(true.into()),
        document_formatting_provider: Some(true.into()),
        inlay_hint_provider: Some(true.into()),
        semantic_tokens_provider: Some(highlighting.into()),
        ..Default::default()
    }
}

pub fn answer(
    files: &HashMap<Uri, File>,
    method: &str,
    params: Value,
) -> Result<Value, ResponseError> {
    let uri = params.pointer("/textDocument/uri").and_then(Value::as_str).map(Uri::from);
    let asked = Asked { file: uri.and_then(|uri| files.get(&uri)), params };
    match LspRequestMethod::from(method) {
        CompletionRequest::METHOD => asked.by::<CompletionRequest>(completion),
        HoverRequest::METHOD => asked.by::<HoverRequest>(hover),
        DefinitionRequest::METHOD => asked.by::<DefinitionRequest>(definition),
        ReferencesRequest::METHOD => asked.by::<ReferencesRequest>(references),
        RenameRequest::METHOD => asked.by::<RenameRequest>(rename),
        CodeActionRequest::METHOD => asked.by::<CodeActionRequest>(fixes),
        DocumentFormattingRequest::METHOD => asked.by::<DocumentFormattingRequest>(|file, _| {
            Ok(Some(edits(file, file.document().format())))
        }),
        InlayHintRequest::METHOD => {
            asked.by::<InlayHintRequest>(|file, InlayHintParams { range, .. }| {
                Ok(Some(
                    file.hints()
                        .filter(|it| (range.start..=range.end).contains(&it.position))
                        .collect(),
                ))
            })
        }
        SemanticTokensRequest::METHOD => {
            asked.by::<SemanticTokensRequest>(|file, _| Ok(Some(highlights(file))))
        }
        _ => Err(error(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    }
}

struct Asked<'a> {
    file: Option<&'a File>,
    params: Value,
}

/// What a handler gives, or why it refuses.
type Reply<T> = Result<Option<T>, String>;

impl Asked<'_> {
    fn by<R: Request>(
        self,
        handle: fn(&File, R::Params) -> Result<R::Result, String>,
    ) -> Result<Value, ResponseError> {
        let params = serde_json::from_value(self.params)
            .map_err(|why| error(ErrorCode::InvalidParams, why.to_string()))?;
        let Some(file) = self.file else { return Ok(Value::Null) };
        let result = handle(file, params).map_err(|why| error(ErrorCode::RequestFailed, why))?;
        Ok(serde_json::to_value(result).expect("the protocol's types are JSON"))
    }
}

fn error(code: ErrorCode, message: String) -> ResponseError {
    ResponseError { code: code as i32, message, data: None }
}

fn completion(file: &File, params: CompletionParams) -> Reply<CompletionResponse> {
    let offset = file.lines.offset(params.text_document_position_params.position);
    let items = file.document().completions(offset).into_iter().map(|it| CompletionItem {
        label: it.word,
        kind: CLASSES.iter().find(|(class, ..)| *class == it.class).map(|&(.., kind)| kind),
        detail: Some(it.detail).filter(|detail| !detail.is_empty()),
        documentation: (!it.help.is_empty()).then(|| it.help.to_owned().into()),
        ..Default::default()
    });
    Ok(Some(items.collect::<Vec<_>>().into()))
}

fn hover(file: &File, params: HoverParams) -> Reply<Hover> {
    let offset = file.lines.offset(params.text_document_position_params.position);
    Ok(file.document().hover(offset).map(|it| {
        // The fence is longer than any that the user's text could close it with.
        let fence = "`".repeat(3 + it.code.split(|c| c != '`').map(str::len).max().unwrap_or(0));
        let code = (!it.code.is_empty()).then(|| format!("{fence}puzzle\n{}\n{fence}", it.code));
        let value = code.into_iter().chain(it.words).collect::<Vec<_>>().join("\n\n");
        let contents = MarkupContent { kind: MarkupKind::Markdown, value }.into();
        Hover { contents, range: Some(file.lines.range(it.range)) }
    }))
}

fn definition(file: &File, params: DefinitionParams) -> Reply<DefinitionResponse> {
    let offset = file.lines.offset(params.text_document_position_params.position);
    let places = file.document().definitions(offset).into_iter().map(|it| match it.file {
        Some((path, text)) => {
            Location { uri: uri_of(path), range: Lines::new(text.into()).range(it.range) }
        }
        None => file.location(it.range),
    });
    Ok(Some(Definition::LocationList(places.collect()).into()))
}

fn references(file: &File, params: ReferenceParams) -> Reply<Vec<Location>> {
    let offset = file.lines.offset(params.text_document_position_params.position);
    let places = file.document().references(offset, params.context.include_declaration);
    Ok(Some(places.into_iter().map(|it| file.location(it)).collect()))
}

fn rename(file: &File, params: RenameParams) -> Reply<WorkspaceEdit> {
    let offset = file.lines.offset(params.text_document_position_params.position);
    Ok(Some(change(file, file.document().rename(offset, &params.new_name)?)))
}

fn fixes(
    file: &File,
    CodeActionParams { range, .. }: CodeActionParams,
) -> Reply<Vec<CodeActionResponse>> {
    let problems =
        file.document().problems().map(|problem| (problem, file.diagnostic(problem, "")));
    let near = problems.filter(|(_, it)| {
        it.range.start.line <= range.end.line && range.start.line <= it.range.end.line
    });
    let actions = near.flat_map(|(problem, diagnostic)| {
        file.document().fixes(problem).into_iter().map(move |edit| CodeAction {
            title: format!("Write `{}`", edit.text),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic.clone()]),
            edit: Some(change(file, vec![edit])),
            ..Default::default()
        })
    });
    Ok(Some(actions.map(Into::into).collect()))
}

fn highlights(file: &File) -> SemanticTokens {
    let (mut data, mut last_line, mut last_start) = (Vec::new(), 0, 0);
    for (range, class) in file.document().highlights() {
        let token_type = CLASSES.iter().take_while(|(other, ..)| *other != class).count() as u32;
        for (line, line_start, part) in file.lines.split(range) {
            let delta_start = file.lines.units(line_start.max(last_start)..part.start);
            let delta_line = line - last_line;
            (last_line, last_start) = (line, part.start);
            let length = file.lines.units(part);
            data.push(SemanticToken {
                delta_line,
                delta_start,
                length,
                token_type,
                token_modifiers_bitset: 0,
            });
        }
    }
    SemanticTokens { result_id: None, data }
}

fn edits(file: &File, edits: Vec<Edit>) -> Vec<TextEdit> {
    edits
        .into_iter()
        .map(|it| TextEdit { range: file.lines.range(it.range), new_text: it.text })
        .collect()
}

fn change(file: &File, changes: Vec<Edit>) -> WorkspaceEdit {
    WorkspaceEdit {
        changes: Some([(file.uri.clone(), edits(file, changes))].into()),
        ..Default::default()
    }
}
