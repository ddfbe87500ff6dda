//! Reads objects through one `git cat-file` process, which is much faster than one for each.

use super::Git;
use crate::diagnostic::{Context, Result};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::Mutex;

pub struct ObjectReader {
    pipes: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
    child: Child,
}

pub enum Object {
    Blob(Vec<u8>),
    Commit(Vec<u8>),
    Tree {
        id: String,
    },
    /// Also a submodule.
    Missing,
}

impl ObjectReader {
    pub fn new(git: &Git) -> Result<Self> {
        let mut command = git.build_command();
        command
            .args(["cat-file", "--batch=%(objectname) %(objecttype) %(objectsize)"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        // Outside a repository git exits, and each read reports that.
        command.stderr(Stdio::null());
        let mut child = command.spawn().with_context("run git")?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both streams are piped");
        Ok(Self { pipes: Mutex::new((input, BufReader::new(output))), child })
    }

    /// `name` is a revision, or `REVISION:PATH`.
    pub fn read_object(&self, name: &str) -> Result<Object> {
        // A request is one line. No file that a rule reads has a line break in its path.
        if name.contains('\n') {
            return Ok(Object::Missing);
        }
        let (input, output) = &mut *self.pipes.lock().expect("a reader does not panic");
        let mut exchange = || {
            input.write_all(format!("{name}\n").as_bytes())?;
            let mut header = String::new();
            output.read_line(&mut header)?;
            let (id_and_kind, size) = header.trim_end().rsplit_once(' ').ok_or(io::ErrorKind::UnexpectedEof)?;
            let Ok(size) = size.parse::<usize>() else { return Ok(Object::Missing) };
            // A line break follows the content.
            let mut content = vec![0; size + 1];
            output.read_exact(&mut content)?;
            content.pop();
            io::Result::Ok(match id_and_kind.split_once(' ') {
                Some((_, "blob")) => Object::Blob(content),
                Some((_, "commit")) => Object::Commit(content),
                Some((id, "tree")) => Object::Tree { id: id.into() },
                _ => Object::Missing,
            })
        };
        exchange().with_context(format!("read {name} with `git cat-file`"))
    }

    pub fn read_blob(&self, name: &str) -> Result<Option<Vec<u8>>> {
        Ok(if let Object::Blob(content) = self.read_object(name)? { Some(content) } else { None })
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
