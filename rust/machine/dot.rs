//! The DOT language, without ports or joined strings, which no machine needs.
//!
//! Graphviz's own parser is not used on users' files: it keeps state from one syntax error to the
//! next, and can then crash the process.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};

use crate::error::{Invalid, Result, ensure};
use crate::machine::{MAX_LINKS, MAX_STATES};

const MAX_DEPTH: usize = 20;
/// A machine's states and links, and the node and arrow that mark its start.
const MAX_NODES: usize = MAX_STATES + 1;
const MAX_EDGES: usize = MAX_LINKS + 1;

/// The attributes of nodes and edges that say something about a machine.
const KEYS: [&str; 3] = ["label", "shape", "peripheries"];

pub type Text<'a> = Cow<'a, str>;

/// For each of the [`KEYS`], its value's position in [`Graph::values`].
pub type Attributes = [Option<u32>; KEYS.len()];

#[derive(Default)]
pub struct Graph<'a> {
    pub attributes: HashMap<Text<'a>, Text<'a>>,
    pub nodes: IndexMap<Text<'a>, Attributes>,
    /// The positions of the tail, the head and the label.
    pub edges: Vec<[u32; 3]>,
    /// The first is empty, and is the label of an edge that has none.
    pub values: IndexSet<Text<'a>>,
}

pub fn parse(text: &str) -> Result<Graph<'_>> {
    let mut parser = Parser { text, token: "", rest: text, graph: Graph::default() };
    parser.graph.values.insert("".into());
    parser.advance();
    ensure!(
        !parser.is("strict") && !parser.is("graph"),
        "a machine is a plain digraph: 'strict' and 'graph' merge transitions"
    );
    parser.expect("digraph")?;
    parser.block(Scope::default())?;
    if parser.token.is_empty() { Ok(parser.graph) } else { parser.expected("the end of the file") }
}

/// What a block's statements inherit.
#[derive(Clone, Copy, Default)]
struct Scope {
    node: Attributes,
    edge: Attributes,
    depth: usize,
}

struct Parser<'a> {
    text: &'a str,
    /// Empty at the end of the text.
    token: &'a str,
    rest: &'a str,
    graph: Graph<'a>,
}

fn overlay(attributes: &mut Attributes, newer: Attributes) {
    *attributes = std::array::from_fn(|key| newer[key].or(attributes[key]));
}

impl<'a> Parser<'a> {
    /// Reads an optional name and the statements in braces. Returns the nodes in them.
    fn block(&mut self, mut scope: Scope) -> Result<Vec<u32>> {
        if scope.depth > MAX_DEPTH {
            return self.expected("less nesting");
        }
        if !self.is("{") {
            self.name()?;
        }
        self.expect("{")?;
        let mut members = IndexSet::new();
        while !self.take("}") {
            if self.take("node") {
                overlay(&mut scope.node, self.attributes()?);
            } else if self.take("edge") {
                overlay(&mut scope.edge, self.attributes()?);
            } else if self.take("graph") {
                self.lists(|graph, key, value| graph.set(scope, key, value))?;
            } else if split_token(self.text, self.rest).0 == "=" {
                let (key, value) = self.assignment()?;
                self.graph.set(scope, key, value);
            } else {
                let ends = self.nodes_and_edges(scope)?;
                members.extend(ends.into_iter().flatten().filter(|_| scope.depth > 0));
            }
            self.take(";");
        }
        Ok(members.into_iter().collect())
    }

    fn nodes_and_edges(&mut self, scope: Scope) -> Result<Vec<Vec<u32>>> {
        let (mut ends, mut edges) = (vec![self.end(scope)?], self.graph.edges.len());
        while self.take("->") {
            let heads = self.end(scope)?;
            edges += (ends[ends.len() - 1].len() * heads.len()).max(1);
            ensure!(edges <= MAX_EDGES, "the graph has over {MAX_EDGES} edges, the limit");
            ends.push(heads);
        }
        let attributes = self.attributes()?;
        if let [nodes] = &ends[..] {
            nodes
                .iter()
                .for_each(|&node| overlay(&mut self.graph.nodes[node as usize], attributes));
        }
        let label = attributes[0].or(scope.edge[0]).unwrap_or(0);
        for (tails, heads) in ends.iter().zip(&ends[1..]) {
            for &tail in tails {
                self.graph.edges.extend(heads.iter().map(|&head| [tail, head, label]));
            }
        }
        Ok(ends)
    }

    fn end(&mut self, scope: Scope) -> Result<Vec<u32>> {
        if self.take("subgraph") || self.is("{") {
            return self.block(Scope { depth: scope.depth + 1, ..scope });
        }
        let name = self.name()?;
        let entry = self.graph.nodes.entry(name);
        let node = entry.index();
        ensure!(node < MAX_NODES, "the graph has over {MAX_NODES} nodes, the limit");
        entry.or_insert(scope.node);
        Ok(vec![node as u32])
    }

    fn attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        self.lists(|graph, key, value| {
            if let Some(key) = KEYS.iter().position(|&known| known == key) {
                attributes[key] = Some(graph.values.insert_full(value).0 as u32);
            }
        })?;
        Ok(attributes)
    }

    fn lists(&mut self, mut assign: impl FnMut(&mut Graph<'a>, Text<'a>, Text<'a>)) -> Result<()> {
        while self.take("[") {
            while !self.take("]") {
                let (key, value) = self.assignment()?;
                assign(&mut self.graph, key, value);
                let _ = self.take(",") || self.take(";");
            }
        }
        Ok(())
    }

    fn assignment(&mut self) -> Result<(Text<'a>, Text<'a>)> {
        let key = self.name()?;
        self.expect("=")?;
        Ok((key, self.name()?))
    }

    fn name(&mut self) -> Result<Text<'a>> {
        let name = if self.token.len() > 1 && self.token.starts_with(['"', '<']) {
            match &self.token[1..self.token.len() - 1] {
                plain if !plain.contains('\\') => plain.into(),
                escaped => escaped.replace("\\\n", "").replace("\\\"", "\"").into(),
            }
        } else if self.token.ends_with(is_in_word) {
            self.token.into()
        } else {
            return self.expected("a name");
        };
        self.advance();
        Ok(name)
    }

    fn is(&self, token: &str) -> bool {
        self.token.eq_ignore_ascii_case(token)
    }

    fn take(&mut self, token: &str) -> bool {
        self.is(token).then(|| self.advance()).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { self.expected(&format!("'{token}'")) }
    }

    fn advance(&mut self) {
        (self.token, self.rest) = split_token(self.text, self.rest);
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let before = &self.text[..self.text.len() - self.rest.len() - self.token.len()];
        let line = 1 + before.matches('\n').count();
        let found = match self.token {
            "" => "the end of the file".into(),
            token => format!("'{}'", token.chars().take(30).collect::<String>()),
        };
        Err(Invalid(format!("not valid DOT: line {line}: expected {what}, found {found}")))
    }
}

impl<'a> Graph<'a> {
    /// A subgraph's own attributes say nothing about the machine.
    fn set(&mut self, scope: Scope, key: Text<'a>, value: Text<'a>) {
        if scope.depth == 0 {
            self.attributes.insert(key, value);
        }
    }
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '.')
}

/// The next token in `rest`, which is the end of `text`, and what comes after it.
fn split_token<'a>(text: &str, mut rest: &'a str) -> (&'a str, &'a str) {
    loop {
        rest = rest.trim_start();
        let begins_line =
            matches!(text[..text.len() - rest.len()].bytes().last(), None | Some(b'\n'));
        rest = match rest.as_bytes() {
            [b'/', b'*', ..] => rest[2..].split_once("*/").unwrap_or_default().1,
            [b'/', b'/', ..] => rest.split_once('\n').unwrap_or_default().1,
            [b'#', ..] if begins_line => rest.split_once('\n').unwrap_or_default().1,
            _ => return rest.split_at(token_length(rest)),
        };
    }
}

/// A string or an HTML label that is never closed leaves its first character as a token.
fn token_length(text: &str) -> usize {
    let run =
        |text: &str, within: fn(char) -> bool| text.len() - text.trim_start_matches(within).len();
    match text.chars().next() {
        None => 0,
        Some('"') => {
            let mut escaped = false;
            let closes = |byte| {
                !std::mem::take(&mut escaped) && {
                    escaped = byte == b'\\';
                    byte == b'"'
                }
            };
            text.bytes().skip(1).position(closes).map_or(1, |inside| inside + 2)
        }
        Some('<') => {
            let mut depth = 0;
            let closes = |byte| {
                depth += i32::from(byte == b'<') - i32::from(byte == b'>');
                depth == 0
            };
            text.bytes().position(closes).map_or(1, |last| last + 1)
        }
        Some('-') if text.starts_with("->") => 2,
        Some('-') => 1 + run(&text[1..], |digit| digit.is_ascii_digit() || digit == '.'),
        Some(first) => run(text, is_in_word).max(first.len_utf8()),
    }
}
