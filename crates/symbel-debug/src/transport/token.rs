//! The secret that a client must present, and the file in which the user's own clients find it.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;

/// A secret, which is in its file for as long as this lasts.
pub struct Token {
    secret: String,
    file: PathBuf,
}

impl Token {
    /// Makes one for the game that listens at `address`.
    pub fn publish(address: SocketAddr) -> io::Result<Token> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        let (secret, folder) = (format!("{:032x}", u128::from_le_bytes(bytes)), folder()?);
        let file = folder.join(file_name(address));
        let write = || {
            std::fs::create_dir_all(&folder)?;
            // Only the user can read a temporary file, from its first moment, and the rename keeps that.
            let mut temporary = tempfile::NamedTempFile::new_in(&folder)?;
            temporary.write_all(secret.as_bytes())?;
            temporary.persist(&file).map_err(io::Error::from)
        };
        write().map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write {}: {error}", file.display()))
        })?;
        Ok(Token { secret, file })
    }

    pub fn secret(&self) -> &str {
        &self.secret
    }

    /// The secret of the game on this machine to which a connection from `local` to `peer` leads.
    pub fn find(local: SocketAddr, peer: SocketAddr) -> io::Result<String> {
        // A game that listens on every interface is named by its port alone, which proves nothing
        // about another machine.
        let is_here = peer.ip().is_loopback() || peer.ip() == local.ip();
        let anywhere = [IpAddr::from(Ipv4Addr::UNSPECIFIED), Ipv6Addr::UNSPECIFIED.into()];
        let hosts = [peer.ip()].into_iter().chain(anywhere).filter(|_| is_here);
        let folder = folder()?;
        let mut files = hosts.map(|host| folder.join(file_name((host, peer.port()).into())));
        files.find_map(|file| std::fs::read_to_string(file).ok()).ok_or_else(|| {
            io::Error::other(format!(
                "no token for {peer} is in {}; for a game of another machine or user, give its token",
                folder.display()
            ))
        })
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        // A file that stays behind holds a secret that opens nothing.
        let _ = std::fs::remove_file(&self.file);
    }
}

fn folder() -> io::Result<PathBuf> {
    let usual = || Some(dirs::cache_dir()?.join("symbel").join("debug"));
    std::env::var_os("SYMBEL_DEBUG_DIR").map(PathBuf::from).or_else(usual).ok_or_else(|| {
        io::Error::other("the user has no home folder for tokens; set SYMBEL_DEBUG_DIR to a folder")
    })
}

fn file_name(address: SocketAddr) -> String {
    format!("{}-{}.token", address.ip().to_string().replace(':', "_"), address.port())
}
