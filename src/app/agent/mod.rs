//! A channel of JSON lines on the loopback address, through which another program watches and steers a run.
//!
//! It is polled between frames, and no call in it waits. What a client may cost is bounded at every step.

mod order;
mod request;

use std::io::{ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use serde_json::{Value, json};

pub(crate) use self::request::{AgentRequest, as_json};
use crate::Error;

const MAX_CLIENTS: usize = 8;
const MAX_LINE_BYTES: usize = 4096;
/// The answers that a client may leave unread.
const MAX_UNSENT_BYTES: usize = 1 << 20;
/// For each client in each frame. The rest wait for the next.
const MAX_REQUESTS: usize = 16;

struct AgentClient {
    stream: TcpStream,
    received: Vec<u8>,
    unsent: Vec<u8>,
    /// It will send no more, and goes once it has had its answers.
    has_ended: bool,
}

pub(crate) struct AgentChannel {
    listener: TcpListener,
    clients: Vec<AgentClient>,
}

impl AgentChannel {
    /// With port 0 the system picks one.
    pub fn listen(port: u16) -> Result<Self, Error> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = listener.and_then(|it| it.set_nonblocking(true).map(|()| it));
        let listener = listener.map_err(|error| {
            Error::new(
                crate::ErrorKind::System,
                format!("AE3D_AGENT: cannot listen on port {port}: {error}"),
            )
        })?;
        Ok(Self { listener, clients: Vec::new() })
    }

    pub fn address(&self) -> String {
        self.listener.local_addr().map_or_else(|error| error.to_string(), |it| it.to_string())
    }

    /// Answers what has come in.
    pub fn serve(&mut self, mut answer: impl FnMut(AgentRequest) -> Result<Value, Error>) {
        self.clients.retain_mut(|client| client.serve(&mut answer).is_some());
        for (stream, _) in (0..MAX_CLIENTS).map_while(|_| self.listener.accept().ok()) {
            if self.clients.len() < MAX_CLIENTS
                && stream.set_nonblocking(true).and(stream.set_nodelay(true)).is_ok()
            {
                self.clients.push(AgentClient {
                    stream,
                    received: Vec::new(),
                    unsent: Vec::new(),
                    has_ended: false,
                });
            }
        }
    }
}

impl AgentClient {
    /// None if it is to be dropped.
    fn serve(
        &mut self,
        answer: &mut impl FnMut(AgentRequest) -> Result<Value, Error>,
    ) -> Option<()> {
        for _ in 0..MAX_REQUESTS {
            let Some(line) = self.next_line()? else { break };
            if line.trim_ascii().is_empty() {
                continue;
            }
            let mut message: Value = serde_json::from_slice(&line).ok()?;
            let id = message.as_object_mut().and_then(|fields| fields.remove("id"));
            let request = serde_json::from_value(message).map_err(|error| error.to_string());
            let reply = match request
                .and_then(|request| answer(request).map_err(|error| error.to_string()))
            {
                Ok(result) => json!({ "id": id, "ok": true, "result": result }),
                Err(error) => json!({ "id": id, "ok": false, "error": error }),
            };
            writeln!(self.unsent, "{reply}").ok()?;
        }
        if !self.unsent.is_empty() {
            let sent = without_waiting(self.stream.write(&self.unsent))?;
            self.unsent.drain(..sent.unwrap_or(0));
        }
        let is_done = self.has_ended && self.unsent.is_empty() && self.received.is_empty();
        (!is_done && self.unsent.len() <= MAX_UNSENT_BYTES).then_some(())
    }

    /// The inner none is a line that has yet to arrive.
    fn next_line(&mut self) -> Option<Option<Vec<u8>>> {
        let end = |bytes: &[u8]| bytes.iter().position(|&byte| byte == b'\n');
        if end(&self.received).is_none() && !self.has_ended {
            let mut bytes = [0; MAX_LINE_BYTES];
            let count = without_waiting(self.stream.read(&mut bytes))?;
            self.has_ended = count == Some(0);
            self.received.extend(&bytes[..count.unwrap_or(0)]);
        }
        let length = end(&self.received).map(|end| end + 1);
        let length =
            length.or((self.has_ended && !self.received.is_empty()).then_some(self.received.len()));
        (length.unwrap_or(self.received.len()) <= MAX_LINE_BYTES)
            .then(|| length.map(|it| self.received.drain(..it).collect()))
    }
}

/// None if the connection has failed, and an inner none if the call would have had to wait.
fn without_waiting(outcome: std::io::Result<usize>) -> Option<Option<usize>> {
    match outcome {
        Ok(count) => Some(Some(count)),
        Err(error) => {
            matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted).then_some(None)
        }
    }
}
