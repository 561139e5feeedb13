//! The file of hosts.

use std::io::Read;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::cli::exit::Failure;
use crate::cli::files;

const MAX_HOSTS: usize = 64;
const MAX_BYTES: u64 = 1 << 16;

pub struct Roster {
    /// Each as it is written, and as it resolves.
    pub addresses: Vec<(String, SocketAddr)>,
    pub own: usize,
}

impl Roster {
    pub fn read(file: &Path, host: u64) -> Result<Self, Failure> {
        let ((name, input), mut text) = (files::open(file)?, String::new());
        let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
        (decoded.take(MAX_BYTES + 1).read_to_string(&mut text))
            .map_err(|error| Failure::new(format!("cannot read `{name}`: {error}")))?;
        let lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
        if text.len() as u64 > MAX_BYTES || lines.clone().count() > MAX_HOSTS {
            return Err(Failure::new(format!(
                "`{name}` is too long: there are {MAX_HOSTS} hosts at most"
            )));
        }
        let mut addresses = Vec::<(String, SocketAddr)>::new();
        for (number, line) in lines {
            let problem = match line.to_socket_addrs().map(|mut all| all.next()) {
                Err(error) => error.to_string(),
                Ok(None) => "it has no address".to_owned(),
                Ok(Some(at)) if at.ip().is_unspecified() || at.port() == 0 => {
                    "the other hosts could not reach it".to_owned()
                }
                Ok(Some(at)) if addresses.iter().any(|(_, other)| *other == at) => {
                    "an earlier line has it too".to_owned()
                }
                Ok(Some(at)) => {
                    addresses.push((line.to_owned(), at));
                    continue;
                }
            };
            return Err(Failure::with_help(
                format!("{name}:{number}: `{line}` cannot be a host: {problem}"),
                "give each host a line with its address and a port, such as 127.0.0.1:7001",
            ));
        }
        match (host as usize).checked_sub(1).filter(|_| host <= addresses.len() as u64) {
            Some(own) => Ok(Self { addresses, own }),
            None => Err(Failure::new(format!(
                "there is no host {host}: `{name}` lists {}, and they count from 1",
                addresses.len()
            ))),
        }
    }

    pub fn name(&self, host: usize) -> String {
        format!("host {} ({})", host + 1, self.addresses[host].0)
    }
}
